"""The rules of the loop: verdict, rounds, answers and the next step."""

"""A bot that has no adapter. Its threads are findings, and its reviews are for the agent to read."""

from sweeploop.reviewers import marks
from sweeploop.reviewers.adapter import Adapter
from sweeploop.reviewers.prose import Noise

NOISE = Noise(
    lines=r"\[(?:Suppress|Fix (?:this )?(?:in|with) [\w ]{1,30})\]\("
    r"|.{0,100}Was this (?:helpful|useful)\?"
)

ADAPTER = Adapter(lambda text: marks.marked(text, NOISE), noise=NOISE, free_prose=True)

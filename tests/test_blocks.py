"""The function around a line. In each sample, `>` marks the lines of the function around the one with HERE."""

import random

import pytest

from sweeploop import blocks

SAMPLES = {
    "python": """
 class Shop:
     def a(self):
         pass

>    @cached
>    async def b(
>        self, key,
>    ) -> int:
>        if key:
># an aside
>            return HERE
>
>        return 0

     def c(self):
         pass
""",
    "words that look like a header": """
>def clean(text):
>    '''Each function is called (once).'''
>    text = re.sub(HERE, "", text)
>    return text
""",
    "the header itself": """
>def a(HERE):
>    pass
 def b():
     pass
""",
    "a decorator": """
 def a():
     pass
>@route(HERE)
>def b():
>    pass
""",
    "a callback inside a function": """
>export const load = async (ids) => {
>  const rows = []
>  ids.forEach((id) => {
>    if (id) {
>      rows.push(HERE)
>    } else {
>      skip()
>    }
>  })
>}
 function other() {}
""",
    "a callback outside any": """
 describe('shop', () => {
>  it('adds', () => {
>    expect(HERE)
>  })
   it('removes', () => {
   })
 })
""",
    "braces on their own lines": """
 class Shop
 {
>    [HttpGet]
>    public int Total(int a,
>                     int b)
>    {
>        foreach (var x in xs)
>        {
>            HERE;
>        }
>    }
     int Other() { return 0; }
 }
""",
    "the closing brace": """
>func (s *Shop) Total() (int, error) {
>\treturn 0, nil
>} // HERE

 func other() {
 }
""",
    "ruby": """
 module Shop
>  def total
>    rows.each do |row|
>      HERE
>    end
>  end
   def other; end
 end
""",
    "a constant": """
 def a():
     pass

 LIMIT = call(
     HERE,
 )
""",
    "a field": """
 data class Shop(val id: Int) {
     val name = HERE
 }
""",
    "yaml": """
 jobs:
   test:
     run: HERE
""",
}


@pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
def test_the_function_around_a_line_is_found(sample):
    marked = sample.strip("\n").split("\n")
    lines = [line[1:] for line in marked]
    (here,) = [number for number, line in enumerate(lines, 1) if "HERE" in line]
    wanted = [number for number, line in enumerate(marked, 1) if line.startswith(">")]
    assert list(blocks.function_at(lines, here) or ()) == wanted


def test_any_function_found_holds_the_line_and_lies_in_the_file():
    rng = random.Random(1)
    pieces = [line[1:] for sample in SAMPLES.values() for line in sample.split("\n")]
    for _ in range(1500):
        lines, line = rng.choices(pieces, k=12), rng.randint(0, 13)
        found = blocks.function_at(lines, line)
        assert found is None or (line in found and found[0] >= 1 and found[-1] <= 12), (lines, line)

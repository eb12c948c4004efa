"""Where fitting starts, and what it is pulled back to: log-odds set by judgement. Other signals start at 0."""

# Which token is the comment about?
ANCHOR = {
    "role call": 2.0, "role module": 0.8, "role field": 0.3, "role constant": 0.3, "role variable": -1.5,
    "role definition": -1.0, "role keyword": 1.5, "role operator": 0.8, "role literal": -1.0, "role default": 1.5,
    "role family": -0.5, "said family": 2.5, "role blank": 2.0, "role empty": 2.0, "built in": 0.5, "of a module": 0.5,
    "defined here": -0.3, "assigned to": -1.0, "unflagged line": -2.0, "one name": -1.0, "role index": 1.0,
    "role assertion": 2.0, "role non-null": 2.0, "scaffolding": -3.0, "plumbing": -1.5, "crowd": -0.3,
    "said, but another is quoted": -1.0, "common and quoted": -0.1, "quoted": 3.0, "quoted alone": 1.0,
    "quoted in advice": 1.5, "quoted local": -0.5, "echoed": 1.0, "said": 2.0, "said local": 1.0, "described": 2.5,
    "repeated": 1.0, "absent from some": -5.0, "common": -0.3, "nested": -0.3, "later line": -0.5, "fix removed": 2.5,
    "fix touched": 1.0, "fix changed traits": 0.7, "fix changed arguments": 1.5, "trait quoted": 0.7, "trait said": 0.4,
    "trait described": 1.0, "takes container": 1.0, "leads to a call": 0.5, "unique": -1.5, "cure seen elsewhere": 1.5,
    "said as a term": -1.0, "keyword advised": 1.0, "large family": -0.5, "quoted in passing": -2.0,
    "dropped from the advice": 2.0, "index blamed": 4.0,
    "module, cure in the arguments": 3.5,
}  # fmt: skip

# Is it about this one place alone?
ONE_OFF = {
    "one-off": 1.5, "one-off numbers": 2.0, "one-off question": 2.0, "one-off names quoted": 1.0,
    "one-off names said": 0.5, "one-off advice": -1.0, "one-off long comment": 1.0, "one-off long code": 0.7,
    "one-off local words": 1.0, "one-off terms": -0.7, "one-off term share": -0.7, "one-off project words": 0.5,
    "one-off advises": -0.5, "one-off repeated": -3.0, "one-off quotes an idiom": -3.0,
    "one-off intent": 1.5, "one-off imperative": -1.0,
}  # fmt: skip

# Does a difference from the flagged code clear a site?
DIFFERENCE = {
    "lacks": -4.0, "lacks module": 3.0, "lacks form": 2.5, "lacks member": 2.5, "lacks called": 5.0,
    "lacks receiver quoted": -2.5, "lacks beside the point": -0.7, "adds the usual option": 1.0,
    "adds body=explained": 4.0, "adds kind: other than the cure": 1.0, "adds count": 2.0, "adds place: quoted": -2.0,
    "lacks then": 1.5, "lacks receiver": 1.0, "lacks clause": 3.5, "lacks opens": 2.0, "lacks subject": 1.0,
    "lacks takes": 1.5, "lacks takes=nothing": 4.0, "lacks body=empty": 4.0, "lacks holds=formatted": 2.0,
    "lacks right=container": 3.0, "lacks right": 1.0, "lacks count": 1.0, "lacks option": 0.7,
    "lacks use=discarded": 1.0, "lacks use=tested": 1.0, "lacks inside=catch": 1.5, "lacks scope=class": 2.0,
    "lacks targets=blank": 2.0, "lacks quoted": 3.5, "lacks said": 1.5, "lacks described": 3.5, "lacks rare": 0.1,
    "lacks repeated": 0.7, "lacks in name": 1.0, "lacks usage: in name": 1.3, "lacks chain: in name": 1.3,
    "lacks type": 2.5, "lacks header": 4.0, "lacks calls": 1.0, "lacks literal": 0.5, "lacks count=more": 1.0,
    "lacks whole: repeated": -0.2, "lacks in operator": 0.5, "lacks in a crowd": 0.8, "lacks fix changed": 2.5,
    "lacks fix kept": -0.5, "lacks fix replaced": -0.7, "lacks fix removed": 1.0, "adds": -4.0, "adds option": 3.5,
    "adds holds=binary mode": 5.0, "adds holds=spread": 1.0, "adds operand=null": 5.0, "adds exit=raise": 4.0,
    "adds body=guarded": 3.0, "adds targets=several": 4.0, "adds targets=blank": 4.0, "adds clause": 3.0,
    "adds guarded": 2.5, "adds quoted": 5.0, "adds said": 3.0, "adds described": 2.0, "adds repeated": 0.5,
    "adds other than the cure": -1.5, "adds fix changed": 4.0, "adds fix kept": -1.0, "adds usage: described": 1.5,
    "adds option: beside the point": -1.5, "lacks place: repeated": -0.4, "adds alone": 6.0, "adds receiver": -1.0,
    "lacks repeated beside the cure": -0.3, "lacks repeated beside the name": -0.2, "lacks holds=error": 1.0,
    "adds the protection checked": 5.0, "adds the protection try": 6.0, "adds the protection with": 3.0,
    "adds the protection guarded": 1.0, "near addition": 4.5, "lacks form=fallback": 3.0, "lacks kind of key": 3.0,
    "lacks form=word": 3.0, "lacks option: in passing": -2.5, "lacks in passing": 0.5, "lacks quoted in passing": -1.5,
    "lacks member beside the cure": -3.0, "misses": -1.0, "misses all": 1.5,
    "misses beside the anchor": -1.0, "here": 0.0, "here option": 3.0, "adds option: said": 1.0, "here fix": 3.0,
    "here advice": 2.5, "here comment": 1.0, "near advice": 1.0, "near added statement": 2.0, "here common": -0.3,
    "near common": -0.5, "here fix in part": 0.0, "here comment in part": 0.0, "near": -1.0, "near fix": 1.0,
    "near comment": 0.0, "near fix in part": -1.0, "near comment in part": -0.5, "near prose": 1.0,
}  # fmt: skip

PRIORS = ANCHOR | ONE_OFF | DIFFERENCE

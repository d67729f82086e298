"""Rebuilds words.txt from Debian's `scowl` package: `python -m swipegym.envs.words.build_list`.

A change to the list changes seeded episodes, so it needs a new version of the id.
"""

import codecs
import re
from pathlib import Path

from .dictionary import DEFAULT_LIST

SCOWL = Path("/usr/share/dict/scowl")
_SPELLINGS = ("english", "american", "british")
_LARGEST_SIZE = 80

# Slurs and obscenities, in ROT13 so that nobody meets them by chance. Their plurals in -s go too.
_LEFT_OUT = codecs.decode(
    """
    nob nefr nefrq ovgpu obbat ohzs puvax pyvg pbpx pbba pbbyl phag qntb qnexl qvpx qvyqb qlxr qlxrl
    qvxrl snt snttl sntbg shpx tvccb tbbx tbl tblvz tlc tlccb tlccl uror ubzb ubaxl wnc wrj wrjrq wvfz
    wvmm xnsve xvxr xenhg yrm yrmrf yrmml zvpx zbat zhag arteb avt avttn bsnl cnxv cvff cbbs cbbsl cbba
    cbbir chffl dhvz encr encrq encre fnzob fung fuvg fuvgr fxnax fyhg fcnm fcnmm fcvp fcvpx fcvx fdhnj
    gneq gvggl gheq gjng jnax juber jbt jbc lvq
    """,
    "rot13",
).split()


def build() -> list[str]:
    files = [path for spelling in _SPELLINGS for path in SCOWL.glob(f"{spelling}-words.*")]
    if not files:
        raise FileNotFoundError(f"no word lists in {SCOWL}: sudo apt-get install scowl")
    text = b"\n".join(path.read_bytes() for path in files if int(path.suffix[1:]) <= _LARGEST_SIZE)
    words = {word.decode() for word in re.findall(rb"^[a-z]{3,5}$", text, re.MULTILINE)}
    return sorted(words - {word + ending for word in _LEFT_OUT for ending in ("", "s")})


if __name__ == "__main__":
    DEFAULT_LIST.write_text("\n".join(build()) + "\n", newline="\n")

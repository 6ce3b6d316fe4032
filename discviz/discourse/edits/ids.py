"""Ids for new units and relations."""

import time
from itertools import count

# A Glozz id is an author and a time. Counting on from the microsecond of start-up avoids repeats.
_numbers = count(time.time_ns() // 1000)


def new_id() -> str:
    return f"discviz_{next(_numbers)}"

"""Ids for new units and relations."""

import time
from itertools import count

# Glozz ids are an author and a time. No user makes an id a microsecond, so none recurs.
_numbers = count(time.time_ns() // 1000)


def new_id() -> str:
    return f"discviz_{next(_numbers)}"

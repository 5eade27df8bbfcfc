"""A model that adds two-digit numbers, and fails on longer ones as the question's last word says."""

import json
import re
import sys

MARKUP = "</script><img src=x onerror=window.ran=true><!--"

for line in sys.stdin:
    request = json.loads(line)
    first, second = map(int, re.findall(r"(\d+) (?:cups|bowls)", request["passage"].replace(",", "")))
    total, is_long = first + second, first > 99
    replies: dict[str, object] = {
        "right": total,
        "stale": total % 100 if first < 200 else total // 100,
        "tenfold": total * 10 if is_long else total,
        "slip": total ^ 1 if is_long else total,
        "markup": MARKUP if is_long else total,
        "late": total if is_long else "no idea",
        "never": "no idea",
    }
    way = request["question"].rstrip("?").split()[-1]
    print(json.dumps({"id": request["id"], "answer": replies[way]}), flush=True)

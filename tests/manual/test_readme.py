"""The README's loop over HTTP, as it is written."""

import json
import os

from tests.support.programs import require, run
from tests.support.servers import KEY, replica
from tests.test_manual import DEFAULT_URL, api_calls

# In place of a person at the keyboard: one to whom a miss costs 1, and a further option 0.2.
PERSON = """read() {
  choice=$(jq -r '.question as $q
    | def cost(side): [$q.instances[] | .label as $truth | side
        | (if any(. == $truth) then 0 else 1 end) + 0.2 * ([length - 1, 0] | max)] | add;
    (cost(.a) - cost(.b))
    | if fabs < 1e-9 then "tie" elif . < 0 then "a" else "b" end' <<<"$session")
}
"""


def test_the_loop_ends_with_a_rule(tmp_path):
    require("curl"), require("jq")
    (loop,) = api_calls("README.md")
    with replica(tmp_path, "--demo") as server:
        script = PERSON + loop.replace(DEFAULT_URL, server.url)
        environment = os.environ | {"KEY": KEY}
        printed = run("bash", "-euo", "pipefail", "-c", script, cwd=tmp_path, env=environment)
    assert '"beta"' in printed
    assert set(json.loads((tmp_path / "rule.json").read_text())["classes"]) == {
        "edible",
        "poisonous",
    }

"""The examples on the pages about rules, run as they are written."""

import os
import shutil
import sys

from tests.support.programs import require, run
from tests.support.servers import KEY, replica
from tests.test_manual import DEFAULT_URL, ROOT, api_calls, blocks

GUIDE, SPECIFICATION = "docs/using/rules.md", "docs/integrating/rule-file.md"


def test_a_rule_from_known_costs_in_python(tmp_path):
    printed = run(sys.executable, "-c", "\n".join(blocks(GUIDE, "python")), cwd=tmp_path)
    assert "List 'malignant' from a probability of" in printed


def test_one_file_is_applied_over_http_in_python_and_in_javascript(tmp_path):
    require("curl"), require("jq"), require("node")
    calls = [api_calls("docs/integrating/api.md")[0], *api_calls(GUIDE), *api_calls(SPECIFICATION)]
    with replica(tmp_path, "--demo") as server:
        script = "\n".join(calls).replace(DEFAULT_URL, server.url)
        printed = run("bash", "-euc", script, cwd=tmp_path, env=os.environ | {"KEY": KEY})
    assert '{"sets":[["edible"],["poisonous"]]}' in printed
    (python,), (javascript,) = (blocks(SPECIFICATION, language) for language in ("python", "js"))
    assert "[['edible'], ['poisonous']]" in run(sys.executable, "-c", python, cwd=tmp_path)
    shutil.copy(ROOT / "docs/examples/apply_rule.js", tmp_path)
    assert "[ 'poisonous' ]" in run("node", "-e", javascript, cwd=tmp_path)

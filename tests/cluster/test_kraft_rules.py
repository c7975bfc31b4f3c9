"""What Kafka 4.4 does in each scenario of KRaft. `make fidelity` plays them on Kafka too."""

import pytest
from harness import BIN, ROOT, run

RULES = sorted((ROOT / "tests/cluster/kraft_rules").glob("*.lab"))


@pytest.mark.parametrize("rule", RULES, ids=lambda path: path.stem)
def test_the_cluster_keeps_kafkas_rule(rule):
    for seed in 1, 2, 3:
        run([BIN / "ctl", "run", rule, "--sim", "--seed", seed])

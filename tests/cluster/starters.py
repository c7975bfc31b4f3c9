"""The starter programs of `ctl drill`, as a student gets them and as a student corrects them."""

import json
import sys

from harness import BIN, run

SAFE_PRODUCER = {'"acks": "1"': '"acks": "all", "enable.idempotence": True'}
SAFE_CONSUMER = {
    'offset.store": True': 'offset.store": False',
    "process(message)\n": "process(message); consumer.store_offsets(message)\n",
}
# It also notes the last offset in a file, and passes over what it has processed before.
EXACT_CONSUMER = SAFE_CONSUMER | {
    "import signal": "import os, pathlib, signal",
    "    print(message.value().decode(), flush=True)\n": """
    last = pathlib.Path(os.environ["BROKERLAB_STATE"], "last")
    if not last.exists() or message.offset() > int(last.read_text()):
        print(message.value().decode(), flush=True)
        last.write_text(str(message.offset()))
""",
}

TRANSACTIONAL_PROCESSOR = {
    '{"enable.idempotence": True})': '{"transactional.id": "copy"})\nproducer.init_transactions()',
    "for message in messages:": "producer.begin_transaction()\n    for message in messages:",
    "producer.flush()": "producer.send_offsets_to_transaction("
    "consumer.position(consumer.assignment()), consumer.consumer_group_metadata())",
    "consumer.commit(asynchronous=False)": "producer.commit_transaction()",
}


def starter(role, changes=None):
    """The end of a drill's command that runs the starter, with these changes to its text."""
    source = run([BIN / "ctl", "drill", "--starter", role]).stdout
    for old, new in (changes or {}).items():
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    return [*([] if role == "producer" else [f"--{role}"]), "--", sys.executable, "-c", source]


def drill(*words, status):
    return json.loads(run([BIN / "ctl", "drill", "--json", *words], status=status).stdout)

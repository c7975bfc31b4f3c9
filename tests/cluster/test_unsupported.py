"""What Brokerlab lacks fails at once and by name, in the client's own words."""

import confluent_kafka
import kafka
import pytest
from confluent_kafka.admin import ConfigResource, NewTopic
from harness import wait_for
from kafka.admin import ACLFilter, ACLOperation, ACLPermissionType, ResourcePatternFilter
from kafka.admin import ResourceType as AclResourceType
from real_clients import SECONDS_MAX, confluent_admin, librdkafka_settings, python_client


@pytest.fixture
def single(lab):
    lab.up("--brokers 1")
    return lab


@pytest.mark.parametrize(
    ("security", "complaint"),
    [
        ({"security_protocol": "SSL"}, "alert handshake failure"),
        (
            {"security_protocol": "SASL_PLAINTEXT", "sasl_mechanism": "PLAIN"}
            | {"sasl_username": "student", "sasl_password": "unused"},
            "SASL Handshake not supported by broker",
        ),
    ],
)
def test_tls_and_sasl(single, security, complaint):
    errors = []
    settings = librdkafka_settings(single, **security) | {"error_cb": errors.append}
    producer = confluent_kafka.Producer(settings)
    wait_for(lambda: producer.poll(0.01) and errors, "the client's complaint")
    assert complaint in errors[0].str()


def test_acls(single):
    everything = ResourcePatternFilter(
        AclResourceType.ANY, None, kafka.admin.ACLResourcePatternType.ANY
    )
    acls = ACLFilter(None, None, ACLOperation.ANY, ACLPermissionType.ANY, everything)
    with (
        python_client(kafka.KafkaAdminClient, single) as admin,
        pytest.raises(kafka.errors.IncompatibleBrokerVersion, match="DescribeAcls"),
    ):
        admin.describe_acls(acls)


def test_kraft(lab):
    assert "KRaft" in lab.refused("up --ports auto --set process.roles=broker", status=2)


def test_an_inert_key_is_named_and_a_mistyped_one_gets_a_suggestion(lab):
    assert "changes nothing" in lab.up("--brokers 1 --set num.io.threads=4").stderr
    assert "no effect" in lab.ctl("topic create t --config preallocate=true").stderr
    assert "no effect" in lab.ctl("config topic t segment.jitter.ms=5").stderr
    assert "no effect" in lab.ctl("config broker 1 num.network.threads=5").stderr
    assert "Did you mean retention.ms?" in lab.refused("config topic t retension.ms=5")
    assert "Did you mean retention.ms?" in lab.refused("config topic t log.retention.ms=5")

    admin = confluent_admin(lab)
    for futures in (
        admin.create_topics([NewTopic("u", 1, 1, config={"cleanup.polcy": "compact"})]),
        admin.alter_configs([ConfigResource("topic", "t", {"cleanup.polcy": "compact"})]),
    ):
        error = next(iter(futures.values())).exception(SECONDS_MAX).args[0]
        assert error.name() == "INVALID_CONFIG"
        assert "Did you mean cleanup.policy?" in error.str()

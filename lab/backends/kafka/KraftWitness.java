// Runs one node of Kafka 4.4, and tells the lab what it believes. It only reads the node's state.
//
//   node STEM SERVER_PROPERTIES METRIC,... CLUSTER_ID [PORT_OF_FIRST_CONTROLLER]
//   rehearse FOLDER          does a little of everything, so that the JVM can archive the classes
import static scala.jdk.javaapi.CollectionConverters.asJava;

import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import kafka.server.BrokerServer;
import kafka.server.ControllerServer;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.server.Server;
import kafka.server.SharedServer;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.controller.BrokerIdAndEpoch;
import org.apache.kafka.metadata.BrokerState;
import org.apache.kafka.raft.EpochState;
import org.apache.kafka.raft.LeaderState;
import org.apache.kafka.raft.QuorumState;
import org.apache.kafka.storage.internals.log.UnifiedLog;
import scala.Option;

public final class KraftWitness {
  public static void main(String[] args) {
    try {
      if (args[0].equals("node")) {
        var node = newNode(args[2], args[4]);
        if (args.length > 5) letFirstControllerStand(Integer.parseInt(args[5]), args[2]);
        run(node, args[1], Set.of(args[3].split(",")));
      } else {
        rehearse(args[1]);
      }
      System.exit(0);
    } catch (Exception error) {
      Report.fail(error);
    }
  }

  // Kafka's own tool formats a new or wiped log folder.
  private static KafkaRaftServer newNode(String settingsFile, String clusterId) throws Exception {
    var settings = Utils.loadProps(settingsFile);
    if (!Files.exists(Path.of(settings.getProperty("log.dirs"), "meta.properties"))) {
      StorageTool.execute(new String[] {"format", "--config", settingsFile, "--cluster-id=" + clusterId}, System.out);
    }
    return new KafkaRaftServer(KafkaConfig.fromProps(settings, false), Time.SYSTEM);
  }

  // Kafka has no setting for who stands first. But a voter that is already asking for votes when the
  // others start nearly always has theirs before their own election timeouts have run out.
  private static void letFirstControllerStand(int port, String settingsFile) throws Exception {
    while (!isOpen(port)) Thread.sleep(50);
    Thread.sleep(2 * Long.parseLong(Utils.loadProps(settingsFile).getProperty("controller.quorum.election.timeout.ms")));
  }

  private static boolean isOpen(int port) {
    try {
      new Socket("localhost", port).close();
      return true;
    } catch (IOException refused) {
      return false;
    }
  }

  private static void run(KafkaRaftServer node, String stem, Set<String> metrics) throws IOException {
    Runtime.getRuntime().addShutdownHook(new Thread(node::shutdown));
    Report.serve(stem, report -> describe(node, metrics, report));
    node.startup();
    node.awaitShutdown();
  }

  private static void rehearse(String folder) throws Exception {
    var settings = Files.write(Path.of(folder, "server.properties"), List.of(
        "process.roles=broker,controller", "node.id=1", "controller.quorum.voters=1@localhost:9093",
        "listeners=PLAINTEXT://localhost:9092,CONTROLLER://localhost:9093", "controller.listener.names=CONTROLLER",
        "log.dirs=" + folder + "/data", "log.cleaner.dedupe.buffer.size=2097152"));
    var node = newNode(settings.toString(), "cmVoZWFyc2FsLWNsdXN0ZQ");
    node.startup();
    Map<String, Object> client = Map.of("bootstrap.servers", "localhost:9092");
    try (var producer = new KafkaProducer<>(client, new StringSerializer(), new StringSerializer())) {
      producer.send(new ProducerRecord<>("rehearsal", "x")).get();
    }
    describe(node, Set.of("BrokerState"), new Report());
    node.shutdown();
  }

  // Kafka keeps much of what we read in private fields. The result is null if any on the way is.
  @SuppressWarnings("unchecked")
  private static <T> T field(Object owner, String... names) {
    try {
      for (var name : names) {
        if (owner == null) return null;
        var field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        owner = field.get(owner);
      }
      return (T) owner;
    } catch (ReflectiveOperationException error) {
      throw new IllegalStateException(error);
    }
  }

  private static void describe(KafkaRaftServer node, Set<String> metrics, Report report) {
    Option<BrokerServer> broker = field(node, "broker");
    Option<ControllerServer> controller = field(node, "controller");
    report.add("state", (broker.isDefined() ? stateOf(broker.get()) : stateOf(controller.get())).value());
    describeQuorum(field(node, "sharedServer"), report);
    if (controller.isDefined()) describe(controller.get(), report);
    if (broker.isDefined()) describe(broker.get(), report);
    report.addMetrics(metrics);
  }

  // A broker calls itself running a moment before it opens its port.
  private static BrokerState stateOf(BrokerServer broker) {
    boolean isEarly = broker.brokerState() == BrokerState.RUNNING && broker.status() == Server.STARTING$.MODULE$;
    return isEarly ? BrokerState.RECOVERY : broker.brokerState();
  }

  private static BrokerState stateOf(ControllerServer controller) {
    if (controller.status() == Server.STARTED$.MODULE$) return BrokerState.RUNNING;
    return controller.status() == Server.SHUTTING_DOWN$.MODULE$ ? BrokerState.SHUTTING_DOWN : BrokerState.STARTING;
  }

  private static void describeQuorum(SharedServer shared, Report report) {
    var raft = shared.raftManager();
    var loader = shared.loader();
    QuorumState quorum = field(raft, "client", "quorum");
    EpochState state = field(quorum, "state");
    if (state == null || loader == null) return;
    var log = raft.raftLog();
    report.add("quorum", state.name(), state.epoch(), state.election().leaderIdOrSentinel(),
        state.election().optionalVotedKey().map(key -> key.id()).orElse(-1), log.startOffset(),
        raft.client().highWatermark().orElse(0), log.endOffset().offset(), loader.lastAppliedOffset());
    if (!(state instanceof LeaderState<?>)) return;
    for (var kind : List.of("voterStates", "observerStates")) {
      Map<?, LeaderState.ReplicaState> replicas = field(state, kind);
      for (var replica : List.copyOf(replicas.values())) {
        report.add("copy", replica.replicaKey().id(), replica.endOffset().map(end -> end.offset()).orElse(-1L));
      }
    }
  }

  private static void describe(ControllerServer server, Report report) {
    var controller = server.controller();
    if (controller == null) return;
    report.add("controller", controller.isActive(), controller.curClaimEpoch(), false, List.of());
    Object tracker = field(controller, "clusterControl", "heartbeatManager", "tracker");
    if (tracker == null) return;
    long timeout = field(tracker, "sessionTimeoutNs");
    Map<BrokerIdAndEpoch, Long> contacts = field(tracker, "contactTimes");
    contacts.forEach((broker, time) -> report.add("session", broker.id(), time + timeout));
  }

  private static void describe(BrokerServer broker, Report report) {
    if (broker.replicaManager() == null) return; // The last part that we read to be made.
    report.add("registration", broker.lifecycleManager().brokerEpoch());
    report.add("cache", broker.raftManager().client().leaderAndEpoch().leaderId().orElse(-1),
        broker.metadataCache().getImage().cluster().brokers().values().stream()
            .filter(each -> !each.fenced()).map(each -> each.id()).sorted().toList());
    for (var log : broker.logManager().allLogs()) describe(broker, log, report);
  }

  private static void describe(BrokerServer broker, UnifiedLog log, Report report) {
    var id = log.topicPartition();
    report.add("log", id.topic(), id.partition(), log.logStartOffset(), log.highWatermark(), log.logEndOffset());
    for (var entry : log.leaderEpochCache().epochEntries()) report.add("epoch", entry.epoch(), entry.startOffset());
    var online = broker.replicaManager().onlinePartition(id);
    if (online.isEmpty() || online.get().leaderReplicaIdOpt().isEmpty()) return;
    var partition = online.get();
    Collection<?> isr = partition.isLeader() ? asJava(partition.inSyncReplicaIds())
        : broker.metadataCache().getLeaderAndIsr(id.topic(), id.partition()).map(known -> known.isr()).orElse(Set.of());
    report.add("role", partition.isLeader(), partition.leaderReplicaIdOpt().get(), partition.getLeaderEpoch(),
        partition.partitionState().isInflight(), isr);
  }
}

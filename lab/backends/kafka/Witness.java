// Runs Kafka 3.9's own broker or ZooKeeper's own server, and tells the lab what it believes. It only
// reads their state.
//
//   zookeeper STEM FOLDER keep-sessions|end-sessions TICK_MS
//   broker STEM SERVER_PROPERTIES METRIC,...
//   rehearse FOLDER          does a little of everything, so that the JVM can archive the classes
import static java.nio.charset.StandardCharsets.UTF_8;
import static scala.jdk.javaapi.CollectionConverters.asJava;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import kafka.controller.ControllerState;
import kafka.log.UnifiedLog;
import kafka.server.KafkaConfig;
import kafka.server.KafkaServer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Utils;
import org.apache.zookeeper.server.DataTree;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;
import scala.Option;

public final class Witness {
  private static final int ZOOKEEPER_PORT = 2181;
  private static final int SHORT_TICK_MS = 50; // For a tick of 0: exact sessions, or nearly.

  public static void main(String[] args) {
    try {
      switch (args[0]) {
        case "zookeeper" -> {
          var zookeeper = startZooKeeper(args[2], args[3].equals("end-sessions"), Integer.parseInt(args[4]));
          Report.serve(args[1], report -> describe(zookeeper, report));
        }
        case "broker" -> runBroker(args[1], Utils.loadProps(args[2]), Set.of(args[3].split(",")));
        default -> rehearse(args[1]);
      }
    } catch (Exception error) {
      Report.fail(error);
    }
  }

  private static ZooKeeperServer startZooKeeper(String folder, boolean endSessions, int tickMs) throws Exception {
    var data = Files.createDirectories(Path.of(folder)).toFile();
    var server = new ZooKeeperServer(data, data, tickMs > 0 ? tickMs : SHORT_TICK_MS);
    if (tickMs == 0) server.setMaxSessionTimeout(Integer.MAX_VALUE);
    ServerCnxnFactory.createFactory(new InetSocketAddress(ZOOKEEPER_PORT), 0).startup(server);
    var sessions = server.getZKDatabase().getSessions();
    if (endSessions) List.copyOf(sessions).forEach(server::expire);
    while (endSessions && !sessions.isEmpty()) Thread.sleep(1);
    return server;
  }

  private static KafkaServer newBroker(Properties settings) {
    return new KafkaServer(KafkaConfig.fromProps(settings, false), Time.SYSTEM, Option.empty(), false);
  }

  private static void runBroker(String stem, Properties settings, Set<String> metrics) throws IOException {
    var broker = newBroker(settings);
    Runtime.getRuntime().addShutdownHook(new Thread(broker::shutdown));
    Report.serve(stem, report -> describe(broker, metrics, report));
    broker.startup();
    broker.awaitShutdown();
    System.exit(0);
  }

  private static void rehearse(String folder) throws Exception {
    var zookeeper = startZooKeeper(folder + "/zookeeper", false, 0);
    var settings = new Properties();
    settings.putAll(Map.of("zookeeper.connect", "localhost:" + ZOOKEEPER_PORT, "log.dirs", folder + "/data",
        "listeners", "PLAINTEXT://localhost:9092", "log.cleaner.dedupe.buffer.size", "2097152"));
    var broker = newBroker(settings);
    broker.startup();
    Map<String, Object> client = Map.of("bootstrap.servers", "localhost:9092");
    try (var producer = new KafkaProducer<>(client, new StringSerializer(), new StringSerializer())) {
      producer.send(new ProducerRecord<>("rehearsal", "x")).get();
    }
    describe(zookeeper, new Report());
    describe(broker, Set.of("BrokerState"), new Report());
    broker.shutdown();
    System.exit(0);
  }

  private static void describe(ZooKeeperServer server, Report report) {
    var database = server.getZKDatabase();
    report.add("zxid", database.getDataTreeLastProcessedZxid());
    server.getSessionExpiryMap().forEach((deadline, sessions) -> {
      for (long id : sessions) {
        report.add("session", id, database.getSessionWithTimeOuts().getOrDefault(id, 0), deadline);
      }
    });
    describe(database.getDataTree(), "", report);
  }

  private static void describe(DataTree tree, String path, Report report) {
    var node = tree.getNode(path);
    if (node == null) return;
    List<String> children;
    synchronized (node) {
      var data = node.getData() == null ? "" : new String(node.getData(), UTF_8).replace('\n', ' ');
      if (!path.isEmpty()) report.add("znode", path, node.stat.getEphemeralOwner(), data);
      children = List.copyOf(node.getChildren());
    }
    for (var child : children) describe(tree, path + "/" + child, report);
  }

  private static void describe(KafkaServer broker, Set<String> metrics, Report report) {
    report.add("state", broker.brokerState().value());
    var controller = broker.kafkaController();
    if (controller == null) return; // The last part that we read to be made.

    report.add("connected", broker.zkClient().currentZooKeeper().getState().isConnected());
    var cache = broker.metadataCache();
    var known = cache.getControllerId();
    report.add("cache", known.isDefined() ? known.get().id() : -1,
        asJava(cache.getAliveBrokers().toList()).stream().map(each -> each.id).toList());
    var events = controller.eventManager();
    boolean busy = !events.isEmpty() || events.state() != ControllerState.Idle$.MODULE$;
    var undelivered = asJava(controller.controllerChannelManager().brokerStateInfo()).values().stream()
        .filter(to -> !to.messageQueue().isEmpty() || to.networkClient().inFlightRequestCount() > 0);
    report.add("controller", controller.isActive(), controller.epoch(), busy,
        undelivered.map(to -> to.brokerNode().id()).toList());
    for (var log : asJava(broker.logManager().allLogs())) describe(broker, log, report);
    report.addMetrics(metrics);
  }

  private static void describe(KafkaServer broker, UnifiedLog log, Report report) {
    var id = log.topicPartition();
    report.add("log", id.topic(), id.partition(), log.logStartOffset(), log.highWatermark(), log.logEndOffset());
    if (log.leaderEpochCache().isDefined()) {
      for (var entry : log.leaderEpochCache().get().epochEntries()) {
        report.add("epoch", entry.epoch, entry.startOffset);
      }
    }
    var online = broker.replicaManager().onlinePartition(id);
    if (online.isEmpty() || online.get().leaderReplicaIdOpt().isEmpty()) return;
    var partition = online.get();
    var cached = broker.metadataCache().getPartitionInfo(id.topic(), id.partition());
    Collection<?> isr = partition.isLeader() ? asJava(partition.inSyncReplicaIds())
        : cached.isDefined() ? cached.get().isr() : List.of();
    report.add("role", partition.isLeader(), partition.leaderReplicaIdOpt().get(), partition.getLeaderEpoch(),
        partition.partitionState().isInflight(), isr);
  }
}

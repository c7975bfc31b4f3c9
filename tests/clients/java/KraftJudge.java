// Kafka 4 as the judge of a KRaft node's file. It prints every key of Kafka's own table. Then it reads
// lines of JSON, each a whole server.properties, and answers each with "ok", or with why a node would
// not start with it.
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import kafka.server.KafkaConfig;
import kafka.server.Server;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.storage.internals.log.LogConfig;

public class KraftJudge {
  public static void main(String[] arguments) throws Exception {
    System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "off");
    ObjectMapper json = new ObjectMapper();
    List<List<String>> rows = new ArrayList<>();
    for (ConfigDef.ConfigKey key : KafkaConfig.configDef().configKeys().values()) {
      boolean hasValue = key.hasDefault() && key.defaultValue != null;
      String usual = hasValue ? ConfigDef.convertToString(key.defaultValue, key.type) : "";
      rows.add(List.of(key.name, key.type.name(), usual, key.validator == null ? "" : key.validator.toString()));
    }
    System.out.println(json.writeValueAsString(rows));
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    for (String line; (line = input.readLine()) != null; ) {
      System.out.println(json.writeValueAsString(verdict(json.readValue(line, Map.class))));
    }
  }

  static String verdict(Map<?, ?> properties) {
    try {
      KafkaConfig config = new KafkaConfig(properties, false);
      Server.buildMetricsConfig(config);
      Map<String, Object> ofLogs = config.extractLogConfigMap();
      LogConfig.validateBrokerLogConfigValues(ofLogs, config.remoteLogManagerConfig().isRemoteStorageSystemEnabled());
      new LogConfig(ofLogs);
      return "ok";
    } catch (RuntimeException refusal) {
      return refusal.toString();
    }
  }
}

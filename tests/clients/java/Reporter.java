// Kafka's Java producer, behind the lines that reporter.py describes.
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

public final class Reporter {
  public static void main(String[] args) throws Exception {
    Map<String, Object> settings =
        Map.of("bootstrap.servers", args[0], "acks", args[1], "client.id", "reporter");
    var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    try (var producer =
        new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
      for (String line; (line = input.readLine()) != null; ) {
        String value = line.strip();
        producer.send(new ProducerRecord<>("t", value), (result, error) -> System.out.println(
            error == null ? "acked " + result.offset() + " " + value : "failed " + value));
      }
    }
  }
}

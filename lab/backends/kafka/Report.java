// What a witness tells the lab: a line for each fact, with a space between words and a comma between
// the items of a list. A connection to STEM.socket is closed once STEM.report is up to date.
import com.yammer.metrics.core.Gauge;
import com.yammer.metrics.core.Meter;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Collection;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Consumer;
import org.apache.kafka.server.metrics.KafkaYammerMetrics;

final class Report {
  private final StringBuilder text = new StringBuilder();

  void add(Object... words) {
    var line = new StringJoiner(" ", "", "\n");
    for (var word : words) {
      line.add(word instanceof Collection<?> list
          ? String.join(",", list.stream().map(String::valueOf).toList()) : String.valueOf(word));
    }
    text.append(line);
  }

  void addMetrics(Set<String> names) {
    KafkaYammerMetrics.defaultRegistry().allMetrics().forEach((name, metric) -> {
      if (!names.contains(name.getName()) || name.getMBeanName().contains(",topic=")) return;
      add("metric", name.getGroup() + ":type=" + name.getType(), name.getName(),
          metric instanceof Meter meter ? meter.count() : metric instanceof Gauge<?> gauge ? gauge.value() : 0);
    });
  }

  static void serve(String stem, Consumer<Report> describe) throws IOException {
    var address = UnixDomainSocketAddress.of(stem + ".socket");
    Files.deleteIfExists(address.getPath());
    var listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(address);
    new Thread(() -> {
      while (true) {
        try (var asker = listener.accept()) {
          var report = new Report();
          report.add("pid", ProcessHandle.current().pid());
          describe.accept(report);
          var draft = Files.writeString(Path.of(stem + ".report~"), report.text);
          Files.move(draft, Path.of(stem + ".report"), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException | RuntimeException error) {
          // We take none of the server's locks, so it can change under us. The last report stands.
          System.err.println("The witness could not report: " + error);
        }
      }
    }, "witness").start();
  }

  // The lab shows the last line of the log, if it begins like this.
  static void fail(Exception error) {
    System.err.println("FATAL " + error.toString().replace('\n', ' '));
    Runtime.getRuntime().halt(1);
  }
}

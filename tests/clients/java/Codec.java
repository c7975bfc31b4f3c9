// Sends one request for each line of input, and prints the reply. Kafka's own message classes do
// all the encoding, from and to JSON with the field names of Kafka's schemas.
//
//   in:  {"address": "127.0.0.1:19092", "api": "Metadata", "version": 9, "request": {...}}
//   out: {"response": {...}} or {"error": "..."}
//
// "resize": -1 beside the request cuts off its last byte, and 1 adds one.
// In a request, {"$bytes": "text"} stands for bytes and {"$records": ["a"], "magic": 2} for a
// batch. In a response bytes are text, and a fetch's records are a list of [offset, value].
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BinaryNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.BufferedReader;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.reflect.InvocationTargetException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.ApiMessageType;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.ObjectSerializationCache;
import org.apache.kafka.common.record.MemoryRecords;
import org.apache.kafka.common.record.SimpleRecord;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.requests.RequestUtils;
import org.apache.kafka.common.requests.ResponseHeader;
import org.apache.kafka.common.utils.Utils;

public final class Codec {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int CORRELATION_ID = 77;

  public static void main(String[] args) throws IOException {
    var names = JSON.createObjectNode();
    for (var type : ApiMessageType.values()) names.put(Short.toString(type.apiKey()), type.name);
    System.out.println(names);

    var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line; (line = input.readLine()) != null; ) {
      var answer = JSON.createObjectNode();
      try {
        answer.set("response", call(JSON.readTree(line)));
      } catch (InvocationTargetException error) {
        answer.put("error", error.getCause().toString());
      } catch (IOException | ReflectiveOperationException | RuntimeException error) {
        answer.put("error", error.toString());
      }
      System.out.println(answer);
    }
  }

  private static JsonNode call(JsonNode order) throws IOException, ReflectiveOperationException {
    var api = Arrays.stream(ApiKeys.values())
        .filter(each -> each.name.equals(order.get("api").asText())).findAny().orElseThrow();
    short version = order.get("version").shortValue();
    var request = (ApiMessage) converterOf(api.messageType.newRequest())
        .getMethod("read", JsonNode.class, short.class)
        .invoke(null, rewrite(order.get("request"), Codec::toBytes), version);
    var header = new RequestHeader(api, version, "codec", CORRELATION_ID);
    var whole = Utils.toArray(RequestUtils.serialize(header.data(), header.headerVersion(), request, version));
    var reply = exchange(order.get("address").asText(),
        ByteBuffer.wrap(Arrays.copyOf(whole, whole.length + order.path("resize").asInt())));

    if (ResponseHeader.parse(reply, api.responseHeaderVersion(version)).correlationId() != CORRELATION_ID) {
      throw new IOException("The reply has another correlation id");
    }
    var body = reply.slice();
    var response = api.messageType.newResponse();
    response.read(new ByteBufferAccessor(reply), version);
    if (!bytesOf(response, version).equals(body)) {
      throw new IOException("Kafka would have written other bytes for " + response);
    }
    var json = (JsonNode) converterOf(response)
        .getMethod("write", response.getClass(), short.class).invoke(null, response, version);
    if (response instanceof FetchResponseData fetched) listRecords(fetched, json);
    return rewrite(json, node ->
        node instanceof BinaryNode bytes ? new TextNode(new String(bytes.binaryValue(), ISO_8859_1)) : node);
  }

  private static ByteBuffer bytesOf(ApiMessage message, short version) {
    var cache = new ObjectSerializationCache();
    var bytes = ByteBuffer.allocate(message.size(cache, version));
    message.write(new ByteBufferAccessor(bytes), cache, version);
    return bytes.flip();
  }

  private static Class<?> converterOf(ApiMessage message) throws ClassNotFoundException {
    return Class.forName(message.getClass().getName() + "JsonConverter");
  }

  private static ByteBuffer exchange(String address, ByteBuffer request) throws IOException {
    String[] parts = address.split(":");
    try (var socket = new Socket(parts[0], Integer.parseInt(parts[1]))) {
      socket.setSoTimeout(60_000);
      int size = request.remaining();
      socket.getOutputStream().write(ByteBuffer.allocate(4 + size).putInt(size).put(request).array());
      var input = new DataInputStream(socket.getInputStream());
      return ByteBuffer.wrap(input.readNBytes(input.readInt()));
    }
  }

  private static JsonNode rewrite(JsonNode node, UnaryOperator<JsonNode> change) {
    node = change.apply(node);
    if (node instanceof ObjectNode object) {
      object.fieldNames().forEachRemaining(name -> object.set(name, rewrite(object.get(name), change)));
    } else if (node instanceof ArrayNode array) {
      for (int i = 0; i < array.size(); i++) array.set(i, rewrite(array.get(i), change));
    }
    return node;
  }

  private static JsonNode toBytes(JsonNode node) {
    if (node.has("$bytes")) return new BinaryNode(node.get("$bytes").asText().getBytes(ISO_8859_1));
    if (!node.has("$records")) return node;
    var records = new ArrayList<SimpleRecord>();
    for (var value : node.get("$records")) {
      records.add(new SimpleRecord(System.currentTimeMillis(), value.asText().getBytes(UTF_8)));
    }
    var batch = MemoryRecords.withRecords(
        (byte) node.get("magic").asInt(), Compression.NONE, records.toArray(SimpleRecord[]::new));
    return new BinaryNode(Utils.toArray(batch.buffer()));
  }

  // Kafka's converter leaves records out.
  private static void listRecords(FetchResponseData fetched, JsonNode json) {
    for (int t = 0; t < fetched.responses().size(); t++) {
      var partitions = fetched.responses().get(t).partitions();
      for (int p = 0; p < partitions.size(); p++) {
        if (partitions.get(p).records() == null) continue;
        var list = ((ObjectNode) json.at("/responses/" + t + "/partitions/" + p)).putArray("records");
        for (var batch : ((MemoryRecords) partitions.get(p).records()).batches()) {
          batch.ensureValid();
          for (var record : batch) list.addArray().add(record.offset()).add(Utils.utf8(record.value()));
        }
      }
    }
  }
}

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.utils.Utils;

/**
 * The decision rule in Java. A real service would go on polling, and refuse to answer once it is
 * out of touch with the broker.
 */
public class AccessExample {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** A resource's whole path. Ids are UUIDs in lower case with hyphens, or null. */
  record Path(String organizationId, String projectGroupId, String projectId) {}

  private final Map<String, JsonNode> snapshots = new ConcurrentHashMap<>();

  void apply(JsonNode snapshot) {
    snapshots.merge(
        snapshot.required("userId").asText(),
        snapshot,
        (old, next) -> next.path("version").asLong() > old.path("version").asLong() ? next : old);
  }

  boolean allows(String userId, String permission, Path path, Instant now) {
    JsonNode snapshot = snapshots.getOrDefault(userId, JSON.missingNode());
    for (JsonNode assignment : snapshot.path("activeAssignments")) {
      JsonNode end = assignment.required("expiresAt");
      if ((end.isNull() || now.isBefore(Instant.parse(end.asText()))) && covers(assignment, path)) {
        String role = assignment.path("roleCode").asText();
        for (JsonNode held : snapshot.path("rolePermissions").path(role)) {
          if (held.asText().equals(permission.toLowerCase(Locale.ROOT))) {
            return true;
          }
        }
      }
    }
    return false;
  }

  private static boolean covers(JsonNode assignment, Path path) {
    Path scope = pathOf(assignment.path("scopeIds"));
    boolean inCompany = same(scope.organizationId(), path.organizationId());
    return switch (assignment.path("scopeType").asText()) {
      case "Platform" -> true;
      case "Organization" -> inCompany;
      case "ProjectGroup" -> inCompany && same(scope.projectGroupId(), path.projectGroupId());
      case "Project" -> inCompany && same(scope.projectId(), path.projectId());
      default -> false;
    };
  }

  private static boolean same(String id, String other) {
    return id != null && id.equals(other);
  }

  private static Path pathOf(JsonNode ids) {
    return new Path(
        ids.path("organizationId").textValue(),
        ids.path("projectGroupId").textValue(),
        ids.path("projectId").textValue());
  }

  /** Answers the test vectors' questions, and returns how many answers were wrong. */
  static int checkVectors(File vectors) throws IOException {
    int asked = 0;
    int wrong = 0;
    for (JsonNode vector : JSON.readTree(vectors).required("cases")) {
      var cache = new AccessExample();
      vector.path("snapshots").forEach(cache::apply);
      for (JsonNode question : vector.path("questions")) {
        boolean allowed =
            cache.allows(
                question.path("userId").asText(),
                question.path("permission").asText(),
                pathOf(question),
                Instant.parse(question.path("at").asText()));
        asked++;
        if (allowed != question.path("allowed").asBoolean()) {
          wrong++;
          System.out.println(vector.path("name").asText() + ": " + question);
        }
      }
    }
    System.out.printf("%d questions, %d wrong%n", asked, wrong);
    return wrong;
  }

  /** Reads the topic to its end, and returns how many keys are not where Java would put them. */
  int read(String servers, String topic) {
    Map<String, Object> config =
        Map.of(
            "bootstrap.servers", servers,
            "auto.offset.reset", "earliest",
            "allow.auto.create.topics", false);
    var bytes = new ByteArrayDeserializer();
    int misplaced = 0;
    // No consumer group: every instance needs every partition.
    try (var consumer = new KafkaConsumer<>(config, bytes, bytes)) {
      var partitions =
          consumer.partitionsFor(topic).stream()
              .map(info -> new TopicPartition(topic, info.partition()))
              .toList();
      if (partitions.isEmpty()) {
        throw new IllegalArgumentException("The topic " + topic + " does not exist.");
      }
      consumer.assign(partitions);
      var ends = consumer.endOffsets(partitions);
      while (partitions.stream().anyMatch(each -> consumer.position(each) < ends.get(each))) {
        for (var record : consumer.poll(Duration.ofSeconds(1))) {
          try {
            apply(JSON.readTree(record.value()));
          } catch (IOException | IllegalArgumentException unreadable) {
            System.out.printf("Skipped %d:%d%n", record.partition(), record.offset());
            continue;
          }
          int expected = Utils.toPositive(Utils.murmur2(record.key())) % partitions.size();
          misplaced += expected == record.partition() ? 0 : 1;
        }
      }
    }
    snapshots.forEach((user, newest) -> System.out.println(user + " " + newest.path("version")));
    System.out.printf("%d users, %d records misplaced%n", snapshots.size(), misplaced);
    return misplaced;
  }

  public static void main(String[] args) throws IOException {
    if (args.length != 1 && args.length != 3) {
      System.err.println("Arguments: VECTORS_FILE [BOOTSTRAP_SERVERS TOPIC]");
      System.exit(2);
    }
    int faults = checkVectors(new File(args[0]));
    if (args.length == 3) {
      faults += new AccessExample().read(args[1], args[2]);
    }
    System.exit(faults == 0 ? 0 : 1);
  }
}

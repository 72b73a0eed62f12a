import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.utils.Utils;

/**
 * The decision rule and the rule for marks in Java. It reads each topic once. A real service would
 * go on polling both, and follow the rest of docs/events.md and docs/marks.md.
 */
public class AccessExample {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Duration FARTHEST_AHEAD = Duration.ofMinutes(1);
  private static final int LAST_MARKS = 20;

  enum Answer {
    ALLOW,
    DENY,
    REFUSE
  }

  /** A resource's whole path. Ids are UUIDs in lower case with hyphens, or null. */
  record Path(String organizationId, String projectGroupId, String projectId) {}

  /** Where in one organization a user may do something. With everywhere, the sets are empty. */
  record Scopes(boolean everywhere, Set<String> projectGroupIds, Set<String> projectIds) {}

  record NarrowedRole(String companyId, String roleCode, List<String> permissions) {}

  record Behind(String companyId, String userId, Instant asOf) {}

  record Mark(
      String databaseId,
      long sequence,
      Instant madeAt,
      Instant asOf,
      String topicId,
      Map<Integer, Long> offsets,
      List<NarrowedRole> roles,
      List<Behind> behind) {

    /** Throws if the mark is unreadable, or dated too far ahead. */
    static Mark parse(JsonNode json, Instant now) {
      require(number(json.required("contractVersion")) == 1, "contractVersion");
      Instant madeAt = instant(json, "madeAt");
      Instant asOf = instant(json, "asOf");
      require(!asOf.isAfter(madeAt) && !madeAt.isAfter(now.plus(FARTHEST_AHEAD)), "madeAt");

      var offsets = new HashMap<Integer, Long>();
      for (var entry : json.required("offsets").properties()) {
        offsets.put(Integer.valueOf(entry.getKey()), number(entry.getValue()));
      }
      require(!offsets.isEmpty(), "offsets");
      var roles = new ArrayList<NarrowedRole>();
      for (JsonNode role : array(json, "roles")) {
        var permissions = new ArrayList<String>();
        array(role, "permissions").forEach(each -> permissions.add(each.asText()));
        roles.add(new NarrowedRole(text(role, "companyId"), text(role, "roleCode"), permissions));
      }
      var behind = new ArrayList<Behind>();
      for (JsonNode each : array(json, "behind")) {
        behind.add(
            new Behind(text(each, "companyId"), text(each, "userId"), instant(each, "asOf")));
      }
      return new Mark(
          json.required("databaseId").asText(),
          number(json.required("sequence")),
          madeAt,
          asOf.isAfter(now) ? now : asOf,
          text(json, "topicId"),
          offsets,
          roles,
          behind);
    }

    boolean isNewerThan(Mark other) {
      return databaseId.equals(other.databaseId)
          ? sequence > other.sequence
          : madeAt.isAfter(other.madeAt);
    }

    boolean isReachedAt(String readTopicId, Map<Integer, Long> applied) {
      return (topicId == null || readTopicId == null || topicId.equals(readTopicId))
          && offsets.keySet().stream()
              .allMatch(partition -> applied.getOrDefault(partition, 0L) >= offsets.get(partition));
    }

    Instant asOfUser(String userId, String companyId) {
      Instant earliest = asOf;
      for (Behind entry : behind) {
        boolean applies =
            entry.userId() == null
                ? Objects.equals(entry.companyId(), companyId)
                : entry.userId().equals(userId);
        if (applies && entry.asOf().isBefore(earliest)) {
          earliest = entry.asOf();
        }
      }
      return earliest;
    }

    boolean stillAllows(String companyId, String roleCode, String permission) {
      return roles.stream()
          .filter(role -> role.companyId() == null || role.companyId().equals(companyId))
          .filter(role -> roleCode.equals(role.roleCode()))
          .allMatch(role -> role.permissions().contains(permission));
    }

    private static String text(JsonNode json, String field) {
      JsonNode value = json.required(field);
      require(value.isTextual() || value.isNull(), field);
      return value.textValue();
    }

    private static Instant instant(JsonNode json, String field) {
      return Instant.parse(json.required(field).asText());
    }

    private static JsonNode array(JsonNode json, String field) {
      require(json.required(field).isArray(), field);
      return json.get(field);
    }

    private static long number(JsonNode value) {
      require(value.isIntegralNumber() && value.asLong() >= 0, "a number");
      return value.asLong();
    }

    private static void require(boolean isValid, String what) {
      if (!isValid) {
        throw new IllegalArgumentException("Not valid in a mark: " + what);
      }
    }
  }

  private final Duration maxLag;
  private final Map<String, JsonNode> snapshots = new ConcurrentHashMap<>();
  private final List<Mark> waiting = new ArrayList<>();
  private volatile Mark adopted;

  /** With a null maxLag, no question is refused. */
  AccessExample(Duration maxLag) {
    this.maxLag = maxLag;
  }

  void apply(JsonNode snapshot) {
    snapshots.merge(
        snapshot.required("userId").asText(),
        snapshot,
        (old, next) -> next.path("version").asLong() > old.path("version").asLong() ? next : old);
  }

  /** Takes a record of the marks topic, and returns whether it was a usable mark. */
  synchronized boolean offer(JsonNode value, Instant now) {
    try {
      waiting.add(Mark.parse(value, now));
      return true;
    } catch (IllegalArgumentException | DateTimeParseException unreadable) {
      return false;
    }
  }

  /** Call this only after every record below these offsets has been applied. */
  synchronized void adoptNewest(String topicId, Map<Integer, Long> applied) {
    Mark newest = adopted;
    for (Mark mark : waiting) {
      if (mark.isReachedAt(topicId, applied) && (newest == null || mark.isNewerThan(newest))) {
        newest = mark;
      }
    }
    adopted = newest;
    waiting.removeIf(mark -> adopted != null && !mark.isNewerThan(adopted));
  }

  Answer answer(String userId, String permission, Path path, Instant now) {
    return giving(userId, permission, path.organizationId(), now)
        .map(held -> held.stream().anyMatch(each -> covers(each, path)))
        .map(isAllowed -> isAllowed ? Answer.ALLOW : Answer.DENY)
        .orElse(Answer.REFUSE);
  }

  /** For a query's WHERE clause. It is empty when the question is refused. */
  Optional<Scopes> scopes(String userId, String permission, String organizationId, Instant now) {
    return giving(userId, permission, organizationId, now)
        .map(held -> within(held, organizationId));
  }

  private static Scopes within(List<JsonNode> assignments, String organizationId) {
    var scopes = new Scopes(false, new HashSet<>(), new HashSet<>());
    for (JsonNode assignment : assignments) {
      Path own = pathOf(assignment.path("scopeIds"));
      if (covers(assignment, new Path(organizationId, null, null))) {
        return new Scopes(true, Set.of(), Set.of());
      } else if (covers(assignment, new Path(organizationId, own.projectGroupId(), null))) {
        scopes.projectGroupIds().add(own.projectGroupId());
      } else if (covers(assignment, new Path(organizationId, null, own.projectId()))) {
        scopes.projectIds().add(own.projectId());
      }
    }
    return scopes;
  }

  /** The user's assignments that give the permission now. It is empty for a refusal. */
  private Optional<List<JsonNode>> giving(
      String userId, String permission, String organizationId, Instant now) {
    Mark mark = adopted; // Before the snapshot, or it could vouch for one that we have not seen.
    JsonNode snapshot = snapshots.getOrDefault(userId, JSON.missingNode());
    JsonNode company = snapshot.path("companyId");
    String companyId =
        company.isTextual() || company.isNull() ? company.textValue() : organizationId;
    if (maxLag != null
        && (mark == null || mark.asOfUser(userId, companyId).plus(maxLag).isBefore(now))) {
      return Optional.empty();
    }

    var found = new ArrayList<JsonNode>();
    String wanted = permission.toLowerCase(Locale.ROOT);
    boolean rolesApply = mark != null && occurredAt(snapshot).isBefore(mark.madeAt());
    for (JsonNode assignment : snapshot.path("activeAssignments")) {
      JsonNode end = assignment.required("expiresAt");
      String role = assignment.path("roleCode").asText();
      if ((end.isNull() || now.isBefore(Instant.parse(end.asText())))
          && (!rolesApply || mark.stillAllows(companyId, role, wanted))) {
        for (JsonNode held : snapshot.path("rolePermissions").path(role)) {
          if (held.asText().equals(wanted)) {
            found.add(assignment);
          }
        }
      }
    }
    return Optional.of(found);
  }

  private static Instant occurredAt(JsonNode snapshot) {
    try {
      return Instant.parse(snapshot.path("occurredAt").asText());
    } catch (DateTimeParseException unreadable) {
      return Instant.MIN;
    }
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

  /** Answers the questions of either file of vectors, and returns how many answers were wrong. */
  static int checkVectors(File vectors) throws IOException {
    int asked = 0;
    int wrong = 0;
    for (JsonNode vector : JSON.readTree(vectors).required("cases")) {
      var cache = fromVector(vector);
      for (JsonNode question : vector.path("questions")) {
        Answer answer =
            cache.answer(
                question.path("userId").asText(),
                question.path("permission").asText(),
                pathOf(question),
                Instant.parse(question.path("at").asText()));
        asked++;
        String allowed = question.path("allowed").asBoolean() ? "allow" : "deny";
        if (!answer.name().equalsIgnoreCase(question.path("answer").asText(allowed))) {
          wrong++;
          System.out.println(vector.path("name").asText() + ": " + question);
        }
      }
      for (JsonNode question : vector.path("scopeQuestions")) {
        var expected =
            new Scopes(
                question.path("everywhere").asBoolean(),
                idsOf(question.path("projectGroupIds")),
                idsOf(question.path("projectIds")));
        Optional<Scopes> scopes =
            cache.scopes(
                question.path("userId").asText(),
                question.path("permission").asText(),
                question.path("organizationId").textValue(),
                Instant.parse(question.path("at").asText()));
        asked++;
        if (!scopes.equals(Optional.of(expected))) {
          wrong++;
          System.out.println(vector.path("name").asText() + ": " + question);
        }
      }
    }
    System.out.printf("%d questions, %d wrong%n", asked, wrong);
    return wrong;
  }

  private static Set<String> idsOf(JsonNode list) {
    var ids = new HashSet<String>();
    list.forEach(id -> ids.add(id.asText()));
    return ids;
  }

  private static AccessExample fromVector(JsonNode vector) {
    JsonNode maxLag = vector.path("maxLag");
    var cache = new AccessExample(maxLag.isNumber() ? Duration.ofSeconds(maxLag.asLong()) : null);
    vector.path("snapshots").forEach(cache::apply);
    var positions = new HashMap<Integer, Long>();
    for (var entry : vector.path("positions").properties()) {
      positions.put(Integer.valueOf(entry.getKey()), entry.getValue().asLong());
    }
    for (JsonNode mark : vector.path("marks")) {
      cache.offer(mark, Instant.parse(vector.path("readAt").asText()));
      cache.adoptNewest(vector.path("topicId").textValue(), positions);
    }
    return cache;
  }

  /** Reads the newest marks and the topic, and returns how many keys Java would put elsewhere. */
  int read(String servers, String topic) throws ExecutionException, InterruptedException {
    readToEnd(
        servers,
        topic + ".marks",
        LAST_MARKS,
        record -> {
          if (!offer(valueOf(record), Instant.now())) {
            System.out.printf("Skipped mark %d%n", record.offset());
          }
        });

    String topicId = idOf(servers, topic);
    var keys = new ArrayList<Map.Entry<Integer, Integer>>(); // Each key's hash, and its partition.
    Map<Integer, Long> applied =
        readToEnd(
            servers,
            topic,
            Long.MAX_VALUE,
            record -> {
              try {
                apply(valueOf(record));
                keys.add(Map.entry(Utils.murmur2(record.key()), record.partition()));
              } catch (IllegalArgumentException unreadable) {
                System.out.printf("Skipped %d:%d%n", record.partition(), record.offset());
              }
            });
    adoptNewest(topicId, applied);

    keys.removeIf(key -> Utils.toPositive(key.getKey()) % applied.size() == key.getValue());
    snapshots.forEach((user, newest) -> System.out.println(user + " " + newest.path("version")));
    System.out.println(adopted == null ? "No mark" : "Adopted mark " + adopted.sequence());
    System.out.printf("%d users, %d records misplaced%n", snapshots.size(), keys.size());
    return keys.size();
  }

  /** Hands over each partition's last records, and returns the offsets at which it stopped. */
  private static Map<Integer, Long> readToEnd(
      String servers, String topic, long last, Consumer<ConsumerRecord<byte[], byte[]>> take) {
    Map<String, Object> config =
        Map.of(
            "bootstrap.servers", servers,
            "auto.offset.reset", "earliest",
            "allow.auto.create.topics", false);
    var bytes = new ByteArrayDeserializer();
    var positions = new HashMap<Integer, Long>();
    // No consumer group: every instance needs every partition.
    try (var consumer = new KafkaConsumer<>(config, bytes, bytes)) {
      var partitions =
          consumer.partitionsFor(topic).stream()
              .map(info -> new TopicPartition(topic, info.partition()))
              .toList();
      consumer.assign(partitions);
      var ends = consumer.endOffsets(partitions);
      ends.forEach((partition, end) -> consumer.seek(partition, Math.max(0, end - last)));
      while (partitions.stream().anyMatch(each -> consumer.position(each) < ends.get(each))) {
        consumer.poll(Duration.ofSeconds(1)).forEach(take);
      }
      partitions.forEach(each -> positions.put(each.partition(), consumer.position(each)));
    }
    return positions;
  }

  /** Throws if the topic does not exist. Returns null if the broker is too old to give it an id. */
  private static String idOf(String servers, String topic)
      throws ExecutionException, InterruptedException {
    try (var admin = Admin.create(Map.of("bootstrap.servers", servers))) {
      Uuid id = admin.describeTopics(List.of(topic)).allTopicNames().get().get(topic).topicId();
      return id.equals(Uuid.ZERO_UUID) ? null : id.toString();
    }
  }

  private static JsonNode valueOf(ConsumerRecord<byte[], byte[]> record) {
    try {
      return record.value() == null ? JSON.missingNode() : JSON.readTree(record.value());
    } catch (IOException notJson) {
      return JSON.missingNode();
    }
  }

  public static void main(String[] args) throws Exception {
    if (args.length != 1 && args.length != 3) {
      System.err.println("Arguments: VECTORS_FILE [BOOTSTRAP_SERVERS TOPIC]");
      System.exit(2);
    }
    int faults = checkVectors(new File(args[0]));
    if (args.length == 3) {
      faults += new AccessExample(null).read(args[1], args[2]);
    }
    System.exit(faults == 0 ? 0 : 1);
  }
}

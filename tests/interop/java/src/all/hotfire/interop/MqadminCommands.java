package hotfire.interop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.common.message.Message;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * Runs mqadmin, which only the profile of that name puts on the class path. It exits with 0 even
 * when it fails, so each test reads the output.
 */
@Execution(ExecutionMode.SAME_THREAD)
@SuppressWarnings("deprecation")
class MqadminCommands extends ClientTest {
  private String mqadmin(String command, String... arguments) throws Exception {
    var line =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1"));
    line.addAll(
        List.of(
            "-Duser.home=" + System.getProperty("user.home"),
            "-cp",
            System.getProperty("java.class.path")));
    line.addAll(
        List.of(
            "org.apache.rocketmq.tools.command.MQAdminStartup",
            command,
            "-n",
            Objects.requireNonNull(namesrv)));
    line.addAll(List.of(arguments));
    // mqadmin has fixed timeouts, which its own start can exceed on a busy machine.
    String output =
        await().until(() -> run(line), said -> !said.contains("RemotingTimeoutException"));
    assertThat(output).doesNotContain("\tat ");
    return output.replaceAll("[ \t]+", " ");
  }

  private static String run(List<String> line) throws Exception {
    Process process = new ProcessBuilder(line).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }

  /** Leaves the group at offset 3 of 5, with nobody connected. */
  private void consumeThreeOfFive() throws Exception {
    createTopic(1);
    send(numbered("m", 3));
    DefaultMQPushConsumer consumer = newConsumer();
    Inbox.of(consumer);
    awaitCommitted(consumer.getOffsetStore(), 3);
    consumer.shutdown();
    send(numbered("n", 2));
    stored(5);
  }

  @Test
  void clusterList() throws Exception {
    assertThat(mqadmin("clusterList"))
        .containsPattern("DefaultCluster broker-a 0 127\\.0\\.0\\.1:\\d+ V5_\\d+_\\d+ .* true");
  }

  @Test
  void topicList() throws Exception {
    consumeThreeOfFive();

    assertThat(mqadmin("topicList").lines()).contains(topic, "%RETRY%" + group, "TBW102");
    assertThat(mqadmin("topicList", "-c")).contains("DefaultCluster " + topic + " " + group);
  }

  @Test
  void updateTopicAndTopicRoute() throws Exception {
    assertThat(mqadmin("updateTopic", "-c", "DefaultCluster", "-t", topic, "-r", "3", "-w", "2"))
        .containsPattern("create topic to 127\\.0\\.0\\.1:\\d+ success");

    eventually(() -> assertThat(producer().fetchPublishMessageQueues(topic)).hasSize(2));
    assertThat(mqadmin("topicRoute", "-t", topic))
        .contains(
            "\"brokerName\":\"broker-a\"",
            "\"readQueueNums\":3",
            "\"writeQueueNums\":2",
            "\"perm\":6");
  }

  @Test
  void topicStatus() throws Exception {
    createTopic(2);
    producer().send(List.of(message("a"), message("b")), queue(1));
    stored(2);

    assertThat(mqadmin("topicStatus", "-t", topic))
        .contains("broker-a 0 0 0")
        .containsPattern("broker-a 1 0 2 \\d{4}-\\d\\d-\\d\\d");
  }

  @Test
  void consumerProgress() throws Exception {
    consumeThreeOfFive();

    assertThat(mqadmin("consumerProgress", "-g", group))
        .contains(topic + " broker-a 0 5 3 2 ", "Diff Total: 2");
    Inbox.of(newConsumer());
    awaitCommitted(queue(0), 5);
    assertThat(mqadmin("consumerProgress"))
        .containsPattern(group + " 1 V\\d\\w+ PUSH CLUSTERING \\d+ 0");
  }

  @Test
  void queryMsgByKey() throws Exception {
    createTopic(1);
    String other = send(new Message(topic, "", "other", "a".getBytes(UTF_8))).getMsgId();
    String wanted = send(new Message(topic, "", "wanted", "b".getBytes(UTF_8))).getMsgId();
    eventually(() -> producer().queryMessage(topic, "wanted", 1, 0, Long.MAX_VALUE));

    assertThat(mqadmin("queryMsgByKey", "-t", topic, "-k", "wanted"))
        .contains(wanted + " 0 1")
        .doesNotContain(other);
  }

  @Test
  void queryMsgById() throws Exception {
    consumeThreeOfFive();
    String id = send(new Message(topic, "paid", "key", "wanted".getBytes(UTF_8))).getOffsetMsgId();
    stored(6);
    Inbox.of(newConsumer());
    awaitCommitted(queue(0), 6);

    assertThat(mqadmin("queryMsgById", "-t", topic, "-i", id, "-f", "UTF-8"))
        .contains(
            "Topic: " + topic,
            "Tags: [paid]",
            "Keys: [key]",
            "Queue Offset: 5",
            "Message Body: wanted",
            "consumerGroup=" + group + ", trackType=CONSUMED");
  }

  @Test
  void resetOffsetByTimeWithNobodyConnected() throws Exception {
    consumeThreeOfFive();

    assertThat(mqadmin("resetOffsetByTime", "-g", group, "-t", topic, "-s", "0"))
        .contains("broker-a 0 0");
    Inbox.of(newConsumer()).awaitOnly("m0", "m1", "m2", "n0", "n1");
  }

  @Test
  void resetOffsetByTimeUnderARunningConsumer() throws Exception {
    createTopic(1);
    send(message("again"));
    Inbox inbox = Inbox.of(newConsumer());
    awaitCommitted(queue(0), 1);

    assertThat(mqadmin("resetOffsetByTime", "-g", group, "-t", topic, "-s", "0"))
        .contains("broker-a 0 0");
    // This ends the held pull, which would otherwise hear of the reset in 15 s.
    send(message("next"));
    eventually(() -> assertThat(inbox.bodies()).containsSubsequence("again", "again"));
  }
}

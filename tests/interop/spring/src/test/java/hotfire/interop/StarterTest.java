package hotfire.interop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.rocketmq.spring.core.RocketMQLocalTransactionState.COMMIT;
import static org.apache.rocketmq.spring.core.RocketMQLocalTransactionState.ROLLBACK;
import static org.apache.rocketmq.spring.core.RocketMQLocalTransactionState.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import hotfire.interop.Listeners.Order;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.SendCallback;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.client.producer.SendStatus;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.spring.core.RocketMQLocalRequestCallback;
import org.apache.rocketmq.spring.core.RocketMQTemplate;
import org.apache.rocketmq.spring.support.RocketMQHeaders;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.messaging.Message;
import org.springframework.messaging.support.MessageBuilder;

@SpringBootTest
class StarterTest {
  @Autowired
  @Qualifier("rocketMQTemplate")
  RocketMQTemplate template;

  @Autowired Listeners.Texts texts;

  /** A listener must find its topic when it starts, or it waits 30 s to look again. */
  @BeforeAll
  @SuppressWarnings("deprecation")
  static void createTopics() throws Exception {
    var producer = new DefaultMQProducer("setup");
    producer.setNamesrvAddr(
        Objects.requireNonNull(System.getenv("NAMESRV_ADDR"), "run under hotfire serve"));
    producer.start();
    for (String topic :
        List.of("texts", "orders", "raw", "filtered", "ordered", "flaky", "questions", "polled")) {
      eventually(() -> producer.createTopic(producer.getCreateTopicKey(), topic, 2, null));
      eventually(() -> producer.fetchPublishMessageQueues(topic));
    }
    producer.shutdown();
  }

  private static void eventually(ThrowingRunnable check) {
    Awaitility.await().atMost(Duration.ofSeconds(90)).ignoreExceptions().untilAsserted(check);
  }

  private static Message<String> message(String payload) {
    return MessageBuilder.withPayload(payload).build();
  }

  private static Message<String> message(String payload, String header, Object value) {
    return MessageBuilder.withPayload(payload).setHeader(header, value).build();
  }

  @Test
  void everyWayToSend(@Autowired Listeners.SecondTemplate second) throws Exception {
    var outcome = new CompletableFuture<SendResult>();
    template.asyncSend(
        "texts",
        "async",
        new SendCallback() {
          @Override
          public void onSuccess(SendResult result) {
            outcome.complete(result);
          }

          @Override
          public void onException(Throwable error) {
            outcome.completeExceptionally(error);
          }
        });
    assertThat(outcome.get().getSendStatus()).isEqualTo(SendStatus.SEND_OK);
    template.syncSend("texts", "sync");
    template.convertAndSend("texts", "converted");
    template.sendOneWay("texts", "one-way");
    template.syncSend("texts", List.of(message("batch 1"), message("batch 2")));
    second.syncSend("texts", "second");

    eventually(
        () ->
            assertThat(texts.received)
                .contains("async", "sync", "converted", "one-way", "batch 1", "batch 2", "second"));
  }

  @Test
  void objectsAndBroadcasts(
      @Autowired Listeners.Orders orders, @Autowired Listeners.Broadcast broadcast) {
    var order = new Order("订单-1", 250);
    template.syncSend("orders", order);

    eventually(() -> assertThat(orders.received).containsOnly(order));
    eventually(() -> assertThat(broadcast.received).containsOnly(order));
  }

  @Test
  void headersDelaysAndTraces(@Autowired Listeners.Raw raw) {
    String id =
        template
            .syncSend("raw:level", message("m", RocketMQHeaders.KEYS, "k"), 60_000, 2)
            .getMsgId();
    template.syncSendDelayTimeSeconds("raw:timer", message("m", RocketMQHeaders.KEYS, "k"), 3);

    eventually(
        () -> assertThat(raw.received).map(MessageExt::getTags).containsOnly("level", "timer"));
    assertThat(raw.received)
        .allSatisfy(
            m -> {
              assertThat(m.getKeys()).isEqualTo("k");
              assertThat(m.getStoreTimestamp() - m.getBornTimestamp()).isGreaterThan(1900);
            });
    eventually(() -> assertThat(traces(id)).contains("Pub\1", "SubBefore\1", "SubAfter\1"));
  }

  @SuppressWarnings("deprecation")
  private String traces(String id) throws Exception {
    return template
        .getProducer()
        .queryMessage("RMQ_SYS_TRACE_TOPIC", id, 32, 0, Long.MAX_VALUE)
        .getMessageList()
        .stream()
        .map(trace -> new String(trace.getBody(), UTF_8))
        .collect(Collectors.joining());
  }

  @Test
  void selectors(@Autowired Listeners.ByTag byTag, @Autowired Listeners.BySql bySql) {
    template.syncSend("filtered:a", message("a0", "n", 0));
    template.syncSend("filtered:b", message("b1", "n", 1));
    template.syncSend("filtered:c", message("c2", "n", 2));

    eventually(() -> assertThat(byTag.received).containsOnly("a0", "c2"));
    eventually(() -> assertThat(bySql.received).containsOnly("b1", "c2"));
  }

  @Test
  void order(@Autowired Listeners.Orderly orderly) {
    List<String> steps = IntStream.range(0, 30).mapToObj(n -> "step " + n).toList();
    steps.forEach(step -> template.syncSendOrderly("ordered", step, "one key"));

    eventually(() -> assertThat(orderly.received).isEqualTo(steps));
  }

  @Test
  void exceptionBringsARetry(@Autowired Listeners.Flaky flaky) {
    template.syncSend("flaky", "m");

    eventually(
        () -> assertThat(flaky.received).map(MessageExt::getReconsumeTimes).containsOnly(0, 1));
  }

  @Test
  void transactions() {
    template.sendMessageInTransaction(
        "texts", message("rolled back", "outcome", "ROLLBACK"), ROLLBACK);
    template.sendMessageInTransaction("texts", message("committed", "outcome", "COMMIT"), COMMIT);
    template.sendMessageInTransaction("texts", message("checked", "outcome", "COMMIT"), UNKNOWN);

    eventually(() -> assertThat(texts.received).contains("committed", "checked"));
    assertThat(texts.received).doesNotContain("rolled back");
  }

  /** Not the blocking form: the starter's client, 5.3.2, stops waiting when the send returns. */
  @Test
  void requestReply() {
    var replies = new LinkedBlockingQueue<Order>();
    var callback =
        new RocketMQLocalRequestCallback<Order>() {
          @Override
          public void onSuccess(Order reply) {
            replies.add(reply);
          }

          @Override
          public void onException(Throwable error) {
            // A reply reaches a requester only after its first heartbeat, so the test asks again.
          }
        };
    eventually(
        () -> {
          template.sendAndReceive("questions", "o-7", callback, 3000L);
          assertThat(replies.poll(3, TimeUnit.SECONDS)).isEqualTo(new Order("o-7", 42));
        });
  }

  @Test
  void receive() {
    template.syncSend("polled", "polled for");

    eventually(() -> assertThat(template.receive(String.class, 1000)).containsOnly("polled for"));
  }
}

package hotfire.interop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.rocketmq.client.ClientConfig;
import org.apache.rocketmq.client.consumer.DefaultMQPullConsumer;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.PullResult;
import org.apache.rocketmq.client.consumer.PullStatus;
import org.apache.rocketmq.client.consumer.store.OffsetStore;
import org.apache.rocketmq.client.consumer.store.ReadOffsetType;
import org.apache.rocketmq.client.consumer.store.RemoteBrokerOffsetStore;
import org.apache.rocketmq.client.exception.MQBrokerException;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.exception.RequestTimeoutException;
import org.apache.rocketmq.client.impl.factory.MQClientInstance;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.client.producer.SendStatus;
import org.apache.rocketmq.common.consumer.ConsumeFromWhere;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;
import org.apache.rocketmq.remoting.exception.RemotingException;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;

/**
 * Gives each test a topic and a group of its own, and clients that are shut down after it. The
 * clients have short intervals and long timeouts, so that a slow machine changes no outcome.
 */
@SuppressWarnings("deprecation")
abstract class ClientTest {
  static final int TIMEOUT_MS = 60_000;

  final String topic = unique("topic");
  final String group = unique("group");
  String namesrv = System.getenv("NAMESRV_ADDR");
  int apiTimeoutMs = TIMEOUT_MS;

  private final Deque<Runnable> shutdowns = new ConcurrentLinkedDeque<>();
  private DefaultMQProducer producer;
  private DefaultMQPullConsumer reader;

  @AfterEach
  void shutDown() throws Exception {
    shutdowns.forEach(Runnable::run);
  }

  static String unique(String prefix) {
    return prefix + "-" + UUID.randomUUID().toString().substring(24);
  }

  static ConditionFactory await() {
    return Awaitility.await()
        .atMost(Duration.ofSeconds(90))
        .pollInSameThread()
        .dontCatchUncaughtExceptions();
  }

  /** Repeats the check until it neither fails nor throws. */
  static void eventually(ThrowingRunnable check) {
    await()
        .untilAsserted(
            () -> {
              try {
                check.run();
              } catch (MQClientException
                  | MQBrokerException
                  | RemotingException
                  | RequestTimeoutException
                  | IllegalStateException e) {
                // The last is how the client reports a nameserver that did not answer.
                throw new AssertionError(e);
              }
            });
  }

  static String body(Message message) {
    return new String(message.getBody(), UTF_8);
  }

  static List<String> bodies(Collection<? extends Message> messages) {
    return messages.stream().map(ClientTest::body).toList();
  }

  static List<String> numbered(String prefix, int count) {
    return IntStream.range(0, count).mapToObj(i -> prefix + i).toList();
  }

  <T extends ClientConfig> T configure(T client, Consumer<T> shutdown) {
    // With no address, the client would ask a web service for one.
    client.setNamesrvAddr(Objects.requireNonNull(namesrv, "run this under hotfire serve"));
    client.setInstanceName(unique("client"));
    client.setPollNameServerInterval(500);
    client.setHeartbeatBrokerInterval(1000);
    client.setPersistConsumerOffsetInterval(200);
    client.setMqClientApiTimeout(apiTimeoutMs);
    shutdowns.push(() -> shutdown.accept(client));
    return client;
  }

  <T extends DefaultMQProducer> T newProducer(T client) {
    client.setSendMsgTimeout(TIMEOUT_MS);
    return configure(client, DefaultMQProducer::shutdown);
  }

  DefaultMQProducer newProducer() {
    return newProducer(new DefaultMQProducer(unique("producer")));
  }

  DefaultMQPushConsumer newConsumer(DefaultMQPushConsumer client) throws Exception {
    client.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
    client.setConsumeThreadMin(2);
    client.setAwaitTerminationMillisWhenShutdown(TIMEOUT_MS);
    configure(client, DefaultMQPushConsumer::shutdown).subscribe(topic, "*");
    return client;
  }

  /** A member of the test's group, subscribed to all of its topic and not yet started. */
  DefaultMQPushConsumer newConsumer() throws Exception {
    return newConsumer(new DefaultMQPushConsumer(group));
  }

  DefaultMQPullConsumer startPullConsumer(String name) throws Exception {
    var client = configure(new DefaultMQPullConsumer(name), DefaultMQPullConsumer::shutdown);
    client.setConsumerPullTimeoutMillis(TIMEOUT_MS);
    client.start();
    return client;
  }

  /** A started producer with the usual settings. */
  DefaultMQProducer producer() throws Exception {
    if (producer == null) {
      producer = newProducer();
      producer.start();
    }
    return producer;
  }

  private DefaultMQPullConsumer reader() throws Exception {
    if (reader == null) {
      reader = startPullConsumer(unique("reader"));
    }
    return reader;
  }

  void createTopic(String name, int queues) {
    eventually(() -> Release.createTopic(producer(), name, queues));
    eventually(() -> assertThat(producer().fetchPublishMessageQueues(name)).hasSize(queues));
  }

  void createTopic(int queues) {
    createTopic(topic, queues);
  }

  MessageQueue queue(int id) {
    return new MessageQueue(topic, "broker-a", id);
  }

  Message message(String body) {
    return new Message(topic, body.getBytes(UTF_8));
  }

  Message message(String body, String tag) {
    return new Message(topic, tag, body.getBytes(UTF_8));
  }

  SendResult send(Message message) throws Exception {
    SendResult result = producer().send(message);
    assertThat(result.getSendStatus()).isEqualTo(SendStatus.SEND_OK);
    return result;
  }

  void send(List<String> bodies) throws Exception {
    for (String body : bodies) {
      send(message(body));
    }
  }

  /** All that a topic holds now, queue by queue. */
  List<MessageExt> read(String name) throws Exception {
    var messages = new ArrayList<MessageExt>();
    for (MessageQueue queue : new TreeSet<>(reader().fetchSubscribeMessageQueues(name))) {
      PullResult result = reader.pull(queue, "*", 0, 32);
      while (result.getPullStatus() == PullStatus.FOUND) {
        messages.addAll(result.getMsgFoundList());
        result = reader.pull(queue, "*", result.getNextBeginOffset(), 32);
      }
    }
    return messages;
  }

  /** Waits until a topic holds just so many messages, and returns them. */
  List<MessageExt> stored(String name, int count) throws Exception {
    var messages = new AtomicReference<List<MessageExt>>();
    eventually(
        () -> {
          messages.set(read(name));
          assertThat(messages.get()).hasSize(count);
        });
    return messages.get();
  }

  List<MessageExt> stored(int count) throws Exception {
    return stored(topic, count);
  }

  static MQClientInstance client(DefaultMQProducer producer) {
    return producer.getDefaultMQProducerImpl().getMqClientFactory();
  }

  /** The offset that the broker holds for the test's group. */
  long committed(MessageQueue queue) throws Exception {
    return new RemoteBrokerOffsetStore(client(producer()), group)
        .readOffset(queue, ReadOffsetType.READ_FROM_STORE);
  }

  void awaitCommitted(MessageQueue queue, long offset) {
    eventually(() -> assertThat(committed(queue)).isEqualTo(offset));
  }

  /** For queue 0, without waiting the 10 s before a client first commits by itself. */
  void awaitCommitted(OffsetStore store, long offset) {
    eventually(
        () -> {
          store.persist(queue(0));
          assertThat(committed(queue(0))).isEqualTo(offset);
        });
  }
}

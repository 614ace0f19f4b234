import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import org.apache.rocketmq.client.ClientConfig;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.MessageSelector;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyStatus;
import org.apache.rocketmq.client.consumer.listener.ConsumeOrderlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.apache.rocketmq.client.consumer.listener.MessageListenerOrderly;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.hook.ConsumeMessageContext;
import org.apache.rocketmq.client.hook.ConsumeMessageHook;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.common.consumer.ConsumeFromWhere;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageAccessor;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.remoting.protocol.heartbeat.MessageModel;

/**
 * A producer and a member of Apache's that share their connections. System properties set them up,
 * lines of input tell them what to do, and lines of output say what they saw.
 */
public final class Application {
  private static final BlockingQueue<Boolean> verdicts = new LinkedBlockingQueue<>();

  private static final Semaphore resumptions = new Semaphore(0);

  /** Holds a member between its listener's return and what it does with the result. */
  private static final class Pause implements ConsumeMessageHook {
    @Override
    public String hookName() {
      return "pause";
    }

    @Override
    public void consumeMessageBefore(ConsumeMessageContext context) {}

    @Override
    public void consumeMessageAfter(ConsumeMessageContext context) {
      System.out.println("paused " + context.getStatus());
      resumptions.acquireUninterruptibly();
    }
  }

  private Application() {}

  public static void main(String[] args) throws Exception {
    DefaultMQProducer producer = new DefaultMQProducer("shop");
    configure(producer);
    producer.setDefaultTopicQueueNums(Integer.getInteger("defaultTopicQueueNums", 4));
    producer.setRetryTimesWhenSendFailed(0);
    producer.start();
    if (System.getProperty("topic") != null) {
      consume(System.getProperty("topic"));
    }
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      String[] words = line.split(" ");
      switch (words[0]) {
        case "succeed", "fail" -> verdicts.add(words[0].equals("succeed"));
        case "resume" -> resumptions.release();
        case "send" -> send(producer, words[1]);
        case "route" -> showRoute(producer, words[1]);
        default -> throw new IllegalArgumentException(line);
      }
    }
    System.exit(0);
  }

  private static void configure(ClientConfig client) {
    client.setNamesrvAddr(System.getProperty("namesrv"));
    client.setClientIP("127.0.0.1");
    client.setInstanceName("shared");
    client.setPollNameServerInterval(500);
  }

  private static void consume(String topic) throws MQClientException {
    DefaultMQPushConsumer member = new DefaultMQPushConsumer(System.getProperty("group"));
    configure(member);
    member.setConsumeThreadMin(1);
    member.setConsumeThreadMax(1);
    member.setConsumeTimeout(Long.getLong("consumeTimeout", 15));
    if (Boolean.getBoolean("pauses")) {
      member.registerConsumeMessageHook(new Pause());
    }
    member.setClientRebalance(!Boolean.getBoolean("pops"));
    member.setMaxReconsumeTimes(Integer.getInteger("maxReconsumeTimes", -1));
    member.setMessageModel(MessageModel.valueOf(System.getProperty("model", "CLUSTERING")));
    member.setConsumeFromWhere(
        ConsumeFromWhere.valueOf(
            "CONSUME_FROM_" + System.getProperty("from", "FIRST") + "_OFFSET"));
    String sql = System.getProperty("sql");
    member.subscribe(
        topic,
        sql != null
            ? MessageSelector.bySql(sql)
            : MessageSelector.byTag(System.getProperty("tags", "*")));
    member.setMessageQueueListener(
        (changed, all, own) -> {
          if (changed.equals(topic)) {
            var names = own.stream().map(queue -> queue.getBrokerName() + "/" + queue.getQueueId());
            System.out.println("holds " + names.sorted().collect(Collectors.joining(" ")));
          }
        });
    MessageListenerOrderly orderly =
        (batch, context) ->
            call(batch.get(0))
                ? ConsumeOrderlyStatus.SUCCESS
                : ConsumeOrderlyStatus.SUSPEND_CURRENT_QUEUE_A_MOMENT;
    MessageListenerConcurrently concurrent =
        (batch, context) ->
            call(batch.get(0))
                ? ConsumeConcurrentlyStatus.CONSUME_SUCCESS
                : ConsumeConcurrentlyStatus.RECONSUME_LATER;
    if (Boolean.getBoolean("orderly")) {
      member.registerMessageListener(orderly);
    } else {
      member.registerMessageListener(concurrent);
    }
    member.start();
  }

  /** It lasts until a verdict comes. */
  private static boolean call(MessageExt message) {
    String body = new String(message.getBody(), StandardCharsets.UTF_8);
    String since = MessageAccessor.getConsumeStartTimeStamp(message);
    System.out.println(String.join(" ", "call", body, message.getBrokerName(), since));
    try {
      return verdicts.take();
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private static void send(DefaultMQProducer producer, String topic) {
    try {
      System.out.println("sent " + producer.send(new Message(topic, new byte[1])).getSendStatus());
    } catch (Exception e) {
      System.out.println("sent " + (e.getCause() == null ? e : e.getCause()));
    }
  }

  /** How many queues a selector is offered. It takes none, so no topic is created. */
  private static void showRoute(DefaultMQProducer producer, String topic) throws Exception {
    int[] offered = {0};
    try {
      producer.send(
          new Message(topic, new byte[1]),
          (queues, message, key) -> {
            offered[0] = queues.size();
            return null;
          },
          null,
          60_000);
    } catch (MQClientException expected) {
      System.out.println("route " + offered[0]);
    }
  }
}

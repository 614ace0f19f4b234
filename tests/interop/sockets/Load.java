import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.apache.rocketmq.client.exception.MQBrokerException;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.SendStatus;
import org.apache.rocketmq.common.consumer.ConsumeFromWhere;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.remoting.exception.RemotingException;

/**
 * Load NAMESRV TOPIC COUNT CONSUMERS: 32 threads make synchronous sends of 1 KiB. It prints a line
 * after a warm-up and another after COUNT messages, and after each waits for a byte of input.
 */
public final class Load {
  private static final int THREADS = 32;

  private final DefaultMQProducer producer = new DefaultMQProducer("load");
  private final ExecutorService threads = Executors.newFixedThreadPool(THREADS);
  private final Semaphore consumed = new Semaphore(0);
  private final byte[] body = new byte[1024];
  private final String topic;
  private final int consumers;

  private Load(String namesrv, String topic, int consumers) throws MQClientException {
    this.topic = topic;
    this.consumers = consumers;
    new Random(1).nextBytes(body);
    producer.setNamesrvAddr(namesrv);
    producer.setSendMsgTimeout(30_000);
    producer.start();
    for (int number = 0; number < consumers; number++) {
      DefaultMQPushConsumer consumer = new DefaultMQPushConsumer("load-readers");
      consumer.setNamesrvAddr(namesrv);
      consumer.setInstanceName("reader-" + number);
      consumer.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
      consumer.subscribe(topic, "*");
      MessageListenerConcurrently listener =
          (messages, context) -> {
            consumed.release(messages.size());
            return ConsumeConcurrentlyStatus.CONSUME_SUCCESS;
          };
      consumer.registerMessageListener(listener);
      consumer.start();
    }
  }

  /** A broker that is busy, or whose slave has yet to connect, gets some more chances. */
  private void sendOne() throws InterruptedException, RemotingException {
    Object outcome = null;
    for (int attempt = 0; attempt < 100; attempt++) {
      try {
        outcome = producer.send(new Message(topic, body)).getSendStatus();
      } catch (MQBrokerException | MQClientException refusal) {
        outcome = refusal;
      }
      if (outcome == SendStatus.SEND_OK) {
        return;
      }
      Thread.sleep(100);
    }
    throw new IllegalStateException("a send keeps failing: " + outcome);
  }

  private void run(int count) throws InterruptedException, ExecutionException, IOException {
    consumed.drainPermits();
    AtomicInteger left = new AtomicInteger(count);
    List<Callable<Void>> senders = new ArrayList<>();
    for (int thread = 0; thread < THREADS; thread++) {
      senders.add(
          () -> {
            while (left.getAndDecrement() > 0) {
              sendOne();
            }
            return null;
          });
    }
    for (Future<Void> sender : threads.invokeAll(senders)) {
      sender.get();
    }
    if (consumers > 0 && !consumed.tryAcquire(count, 5, TimeUnit.MINUTES)) {
      throw new IllegalStateException("the consumers did not catch up");
    }
    System.out.println("sent " + count);
    System.in.read();
  }

  public static void main(String[] args) {
    try {
      Load load = new Load(args[0], args[1], Integer.parseInt(args[3]));
      int count = Integer.parseInt(args[2]);
      load.run(count / 5);
      load.run(count);
    } catch (MQClientException | InterruptedException | ExecutionException | IOException failure) {
      failure.printStackTrace();
    } catch (IllegalStateException failure) {
      System.err.println(failure.getMessage());
    }
    Runtime.getRuntime().halt(0);
  }
}

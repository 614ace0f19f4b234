package example;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.rocketmq.client.hook.ConsumeMessageContext;
import org.apache.rocketmq.client.hook.ConsumeMessageHook;
import org.apache.rocketmq.client.producer.SendResult;

/** Counts the calls of a listener that have returned or thrown, by message id. */
final class Deliveries implements ConsumeMessageHook {
  private final Map<String, Integer> counts = new ConcurrentHashMap<>();

  int of(SendResult sent) {
    return counts.getOrDefault(sent.getMsgId(), 0);
  }

  void waitFor(int count, SendResult sent) {
    await().atMost(Duration.ofMinutes(1)).until(() -> of(sent) >= count);
  }

  @Override
  public String hookName() {
    return "deliveries";
  }

  @Override
  public void consumeMessageBefore(ConsumeMessageContext context) {}

  @Override
  public void consumeMessageAfter(ConsumeMessageContext context) {
    context.getMsgList().forEach(message -> counts.merge(message.getMsgId(), 1, Integer::sum));
  }
}

package hotfire.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.rocketmq.client.consumer.DefaultMQPullConsumer;
import org.apache.rocketmq.client.consumer.PullCallback;
import org.apache.rocketmq.client.consumer.PullResult;
import org.apache.rocketmq.client.consumer.PullStatus;
import org.apache.rocketmq.common.message.MessageExt;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@SuppressWarnings("deprecation")
class PullTest extends ClientTest {
  private DefaultMQPullConsumer consumer;

  @BeforeEach
  void storeThree() throws Exception {
    createTopic(1);
    send(numbered("m", 3));
    stored(3);
    consumer = startPullConsumer(group);
  }

  @Test
  void everyStatus() throws Exception {
    PullResult found = consumer.pull(queue(0), "*", 1, 1);
    assertThat(bodies(found.getMsgFoundList())).containsExactly("m1");
    assertThat(List.of(found.getMinOffset(), found.getNextBeginOffset(), found.getMaxOffset()))
        .containsExactly(0L, 2L, 3L);
    assertThat(consumer.pull(queue(0), "*", 3, 32).getPullStatus())
        .isEqualTo(PullStatus.NO_NEW_MSG);
    assertThat(consumer.pull(queue(0), "*", 99, 32).getPullStatus())
        .isEqualTo(PullStatus.OFFSET_ILLEGAL);

    send(message("tagged", "present"));
    stored(4);
    assertThat(consumer.pull(queue(0), "absent", 3, 32).getPullStatus())
        .isEqualTo(PullStatus.NO_MATCHED_MSG);
  }

  @Test
  void heldPullIsAnsweredByASend() throws Exception {
    var result = new CompletableFuture<PullResult>();
    consumer.pullBlockIfNotFound(
        queue(0),
        "*",
        3,
        32,
        new PullCallback() {
          @Override
          public void onSuccess(PullResult pulled) {
            result.complete(pulled);
          }

          @Override
          public void onException(Throwable error) {
            result.completeExceptionally(error);
          }
        });
    send(message("awaited"));

    assertThat(bodies(result.get().getMsgFoundList())).containsExactly("awaited");
  }

  @Test
  void callerKeepsTheOffset() throws Exception {
    consumer.pull(queue(0), "*", 0, 32);
    consumer.updateConsumeOffset(queue(0), 2);
    consumer.getOffsetStore().persist(queue(0));

    awaitCommitted(queue(0), 2);
  }

  @Test
  void sendBack() throws Exception {
    consumer.sendMessageBack(
        consumer.pull(queue(0), "*", 1, 1).getMsgFoundList().get(0), 1, "broker-a");

    assertThat(stored("%RETRY%" + group, 1))
        .map(ClientTest::body, MessageExt::getReconsumeTimes)
        .containsExactly(tuple("m1", 1));
  }
}

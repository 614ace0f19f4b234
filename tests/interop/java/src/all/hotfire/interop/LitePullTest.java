package hotfire.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.rocketmq.client.consumer.DefaultLitePullConsumer;
import org.apache.rocketmq.common.consumer.ConsumeFromWhere;
import org.junit.jupiter.api.Test;

@SuppressWarnings("deprecation")
class LitePullTest extends ClientTest {
  private DefaultLitePullConsumer newLite() {
    var consumer = configure(new DefaultLitePullConsumer(group), DefaultLitePullConsumer::shutdown);
    consumer.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
    consumer.setAutoCommit(false);
    return consumer;
  }

  private static List<String> poll(DefaultLitePullConsumer consumer, int count) {
    var polled = new ArrayList<String>();
    eventually(
        () -> {
          polled.addAll(bodies(consumer.poll(100)));
          assertThat(polled).hasSizeGreaterThanOrEqualTo(count);
        });
    return polled;
  }

  @Test
  void subscribeAndCommitAutomatically() throws Exception {
    createTopic(1);
    send(message("wanted", "yes"));
    send(message("unwanted", "no"));
    send(message("wanted too", "yes"));
    DefaultLitePullConsumer consumer = newLite();
    consumer.setAutoCommit(true);
    consumer.setAutoCommitIntervalMillis(1000);
    consumer.subscribe(topic, "yes");
    consumer.start();

    assertThat(poll(consumer, 2)).containsExactly("wanted", "wanted too");
    eventually(
        () -> {
          assertThat(consumer.poll(100)).isEmpty();
          assertThat(committed(queue(0))).isEqualTo(3);
        });
  }

  @Test
  void assignCommitAndResume() throws Exception {
    createTopic(2);
    producer().send(message("elsewhere"), queue(0));
    producer().send(message("before"), queue(1));
    DefaultLitePullConsumer first = newLite();
    first.start();
    assertThat(first.fetchMessageQueues(topic)).containsOnly(queue(0), queue(1));
    first.assign(List.of(queue(1)));
    assertThat(poll(first, 1)).containsExactly("before");
    first.commit(Set.of(queue(1)), true);
    awaitCommitted(queue(1), 1);
    first.shutdown();

    producer().send(message("after"), queue(1));
    DefaultLitePullConsumer second = newLite();
    second.assign(List.of(queue(1)));
    second.start();
    assertThat(poll(second, 1)).containsExactly("after");
  }

  @Test
  void seek() throws Exception {
    createTopic(1);
    send(numbered("m", 5));
    stored(5);
    DefaultLitePullConsumer consumer = newLite();
    consumer.assign(List.of(queue(0)));
    // A seek races with a running pull inside the client, so the queue starts paused.
    consumer.pause(List.of(queue(0)));
    consumer.start();
    consumer.seek(queue(0), 3);
    consumer.resume(List.of(queue(0)));

    assertThat(poll(consumer, 2)).containsExactly("m3", "m4");
    assertThatThrownBy(() -> consumer.seek(queue(0), 6)).hasMessageContaining("max offset = 5");
  }
}

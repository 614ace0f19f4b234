package hotfire.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.time.Duration;
import java.util.List;
import org.apache.rocketmq.client.exception.MQBrokerException;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;
import org.junit.jupiter.api.Test;

class TimerTest extends ClientTest {
  @Test
  void eachWayToSetATimer() throws Exception {
    createTopic(1);
    long start = System.currentTimeMillis();
    List<Message> messages = List.of(message("seconds"), message("millis"), message("instant"));
    messages.get(0).setDelayTimeSec(3);
    messages.get(1).setDelayTimeMs(3000);
    messages.get(2).setDeliverTimeMs(start + 3000);
    for (Message message : messages) {
      send(message);
    }

    List<MessageExt> stored = stored(3);
    assertThat(bodies(stored)).containsOnly("seconds", "millis", "instant");
    // A timer's precision is one second.
    assertThat(stored)
        .allSatisfy(m -> assertThat(m.getStoreTimestamp()).isGreaterThan(start + 1900));
  }

  @Test
  void overThreeDaysIsRefused() {
    createTopic(1);
    Message message = message("too late");
    message.setDelayTimeSec(Duration.ofDays(4).toSeconds());

    assertThatExceptionOfType(MQBrokerException.class)
        .isThrownBy(() -> send(message))
        .returns(13, MQBrokerException::getResponseCode);
  }
}

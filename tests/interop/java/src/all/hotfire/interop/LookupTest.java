package hotfire.interop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;
import org.junit.jupiter.api.Test;

@SuppressWarnings("deprecation")
class LookupTest extends ClientTest {
  private List<String> withKey(String key) throws Exception {
    return bodies(producer().queryMessage(topic, key, 32, 0, Long.MAX_VALUE).getMessageList());
  }

  @Test
  void byKey() throws Exception {
    createTopic(2);
    send(new Message(topic, "", "red round", "apple".getBytes(UTF_8)));
    send(new Message(topic, "", "red", "brick".getBytes(UTF_8)));

    eventually(() -> assertThat(withKey("red")).containsExactlyInAnyOrder("apple", "brick"));
    eventually(() -> assertThat(withKey("round")).containsExactly("apple"));
    assertThatThrownBy(() -> withKey("blue")).hasMessageContaining("no message");
  }

  @Test
  void byEitherId() throws Exception {
    createTopic(1);
    send(message("other"));
    SendResult result = send(message("wanted"));

    eventually(
        () ->
            assertThat(body(producer().viewMessage(topic, result.getOffsetMsgId())))
                .isEqualTo("wanted"));
    var admin = producer().getDefaultMQProducerImpl();
    eventually(
        () ->
            assertThat(body(admin.queryMessageByUniqKey(topic, result.getMsgId())))
                .isEqualTo("wanted"));
  }

  @Test
  void offsetsAndTimes() throws Exception {
    createTopic(1);
    send(numbered("m", 3));
    List<MessageExt> early = stored(3);
    long later = early.get(2).getStoreTimestamp() + 10;
    await().until(() -> System.currentTimeMillis() > later + 100);
    send(message("late"));
    long last = stored(4).get(3).getStoreTimestamp();

    assertThat(producer().minOffset(queue(0))).isZero();
    assertThat(producer().maxOffset(queue(0))).isEqualTo(4);
    assertThat(producer().earliestMsgStoreTime(queue(0)))
        .isEqualTo(early.get(0).getStoreTimestamp());
    assertThat(producer().searchOffset(queue(0), 0)).isZero();
    assertThat(producer().searchOffset(queue(0), last)).isEqualTo(3);
  }
}

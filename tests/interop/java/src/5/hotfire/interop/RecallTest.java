package hotfire.interop;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.common.message.Message;
import org.junit.jupiter.api.Test;

class RecallTest extends OwnClusterTest {
  private SendResult sendInAnHour(String body) throws Exception {
    Message message = message(body);
    message.setDelayTimeSec(3600);
    return send(message);
  }

  @Test
  void recalledTimerNeverFires() throws Exception {
    serve("{config: {recallMessageEnable: true}}");
    SendResult recalled = sendInAnHour("recalled");
    sendInAnHour("kept");
    assertThat(producer().recallMessage(topic, recalled.getRecallHandle()))
        .isEqualTo(recalled.getMsgId());

    advance("2h");
    assertThat(bodies(stored(1))).containsExactly("kept");
  }
}

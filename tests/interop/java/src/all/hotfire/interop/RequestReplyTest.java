package hotfire.interop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.rocketmq.client.exception.MQBrokerException;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.RequestCallback;
import org.apache.rocketmq.client.producer.SendStatus;
import org.apache.rocketmq.client.utils.MessageUtil;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.remoting.exception.RemotingException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A reply reaches a requester only after its first heartbeat, so a first request may time out. */
class RequestReplyTest extends ClientTest {
  private final List<SendStatus> repliesSent = new CopyOnWriteArrayList<>();

  @BeforeEach
  void startResponder() throws Exception {
    createTopic(1);
    DefaultMQProducer replier = newProducer();
    replier.start();
    Inbox.of(
        newConsumer(),
        request -> {
          try {
            Message reply =
                MessageUtil.createReplyMessage(request, ("re: " + body(request)).getBytes(UTF_8));
            repliesSent.add(replier.send(reply).getSendStatus());
            return true;
          } catch (MQClientException
              | MQBrokerException
              | RemotingException
              | InterruptedException e) {
            return false;
          }
        });
  }

  @Test
  void sync() {
    eventually(
        () -> assertThat(body(producer().request(message("ping"), 3000))).isEqualTo("re: ping"));
    eventually(() -> assertThat(repliesSent).contains(SendStatus.SEND_OK));
  }

  @Test
  void async() {
    var replies = new LinkedBlockingQueue<String>();
    RequestCallback callback =
        new RequestCallback() {
          @Override
          public void onSuccess(Message reply) {
            // Some releases also report the send itself, with no message.
            if (reply != null) {
              replies.add(body(reply));
            }
          }

          @Override
          public void onException(Throwable error) {
            replies.add(error.toString());
          }
        };
    eventually(
        () -> {
          producer().request(message("ping"), callback, 3000);
          assertThat(replies.poll(3, TimeUnit.SECONDS)).isEqualTo("re: ping");
        });
  }
}

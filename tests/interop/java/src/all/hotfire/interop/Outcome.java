package hotfire.interop;

import java.util.concurrent.CompletableFuture;
import org.apache.rocketmq.client.producer.SendCallback;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.client.producer.SendStatus;

/** The result of an asynchronous send. */
final class Outcome implements SendCallback {
  private final CompletableFuture<SendResult> result = new CompletableFuture<>();

  @Override
  public void onSuccess(SendResult sent) {
    result.complete(sent);
  }

  @Override
  public void onException(Throwable error) {
    result.completeExceptionally(error);
  }

  SendStatus status() throws Exception {
    return result.get().getSendStatus();
  }
}

package hotfire.interop;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class OwnClusterPopTest extends OwnClusterTest {
  @Test
  void popsAfterAnAdvance() throws Exception {
    serve("{config: {defaultMessageRequestMode: POP}}");
    advance("2h");
    send(message("popped"));

    Inbox inbox = Inbox.of(Release.assignedByBroker(newConsumer()));
    inbox.awaitOnly("popped");
    assertThat(inbox.deliveries).allMatch(Inbox.Delivery::popped);
  }

  @Test
  void popsAcrossAFailover() throws Exception {
    serve(FailoverTest.SAFE.replace("config: {", "config: {defaultMessageRequestMode: POP, "));
    advance("30s");
    Inbox inbox = Inbox.of(Release.assignedByBroker(newConsumer()));
    numbered("before", 10).forEach(this::keepSending);
    inbox.awaitOnly(numbered("before", 10));

    ctl("kill broker-a.master");
    numbered("after", 10).forEach(this::keepSending);
    eventually(() -> assertThat(inbox.bodies()).containsAll(numbered("after", 10)));
    assertThat(inbox.deliveries).allMatch(Inbox.Delivery::popped);
  }
}

package hotfire.interop;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** One producer and one consumer, never restarted, across a change of master. */
class FailoverTest extends OwnClusterTest {
  /** The settings that keep each acknowledged message while one member fails at a time. */
  static final String SAFE =
      "{controllers: 3, replicas: 3, config: {allAckInSyncStateSet: true, minInSyncReplicas: 2,"
          + " flushDiskType: SYNC_FLUSH}}";

  /** Which broker stored a message shows in the first half of its offset id. */
  private String master() throws Exception {
    return send(message("probe")).getOffsetMsgId().substring(0, 16);
  }

  private void keepsGoingAfter(String fault) throws Exception {
    serve(SAFE);
    advance("30s"); // Both slaves join the SyncStateSet.
    Inbox inbox = Inbox.of(newConsumer());
    numbered("before", 10).forEach(this::keepSending);
    eventually(() -> assertThat(inbox.bodies()).containsAll(numbered("before", 10)));
    String deposed = master();

    ctl(fault);
    numbered("after", 10).forEach(this::keepSending);
    eventually(() -> assertThat(inbox.bodies()).containsAll(numbered("after", 10)));
    assertThat(master()).isNotEqualTo(deposed);
    assertThat(bodies(read(topic))).containsAll(numbered("before", 10));
  }

  @Test
  void masterIsKilled() throws Exception {
    keepsGoingAfter("kill broker-a.master");
  }

  @Test
  void masterIsCutOff() throws Exception {
    keepsGoingAfter("isolate broker-a.master");
  }

  @Test
  void thereAndBackWithTheDefaults() throws Exception {
    serve("{controllers: 3, replicas: 2}");
    Inbox inbox = Inbox.of(newConsumer());
    keepSending("first");
    String first = master();
    advance("30s");

    ctl("kill broker-a.master --for 1m");
    keepSending("second");
    assertThat(master()).isNotEqualTo(first);
    advance("2m"); // The first master returns as a slave, and catches up.
    ctl("kill broker-a.master");
    keepSending("third");
    assertThat(master()).isEqualTo(first);
    inbox.awaitOnly("first", "second", "third", "probe");
  }
}

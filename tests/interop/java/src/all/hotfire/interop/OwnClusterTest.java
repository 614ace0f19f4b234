package hotfire.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.BufferedReader;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.stream.Collectors;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.impl.factory.MQClientInstance;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.SendStatus;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.remoting.exception.RemotingException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInfo;

/**
 * For tests that inject faults or advance the clock: each starts a {@code hotfire serve} of its
 * own, and fails if that finds a violation. The reports stay in the build folder.
 */
@Tag("own-cluster")
abstract class OwnClusterTest extends ClientTest {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private Path folder;
  private Process server;
  private BufferedReader output;
  private String url;

  @BeforeEach
  void makeFolder(TestInfo test) throws IOException {
    String name = getClass().getSimpleName() + "." + test.getTestMethod().orElseThrow().getName();
    folder = Files.createDirectories(Path.of(System.getProperty("hotfire.out"), name));
  }

  /** Serves a scenario with this {@code cluster}, and the test's topic with one queue. */
  void serve(String cluster) throws IOException {
    String scenario = "{cluster: %s, topics: {%s: {queues: 1}}, producers: {}, consumers: {}}";
    Files.writeString(folder.resolve("cluster.yaml"), scenario.formatted(cluster, topic));
    // cat ends with its input, so the server does not outlive this JVM.
    String command = "echo \"at $NAMESRV_ADDR $HOTFIRE_URL\"; exec cat";
    server =
        new ProcessBuilder(
                System.getProperty("hotfire"),
                "serve",
                "cluster.yaml",
                "--port",
                "0",
                "--out",
                ".",
                "--",
                "sh",
                "-c",
                command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .start();
    output = server.inputReader();
    var said = new ArrayList<String>();
    String[] words =
        output
            .lines()
            .peek(said::add)
            .filter(line -> line.startsWith("at "))
            .findFirst()
            .orElseThrow(() -> new AssertionError("hotfire serve did not start: " + said))
            .split(" ");
    namesrv = words[1];
    url = words[2];
    // A heartbeat that goes unanswered holds up the client's route refreshes for this long.
    apiTimeoutMs = 8000;
  }

  void serve() throws IOException {
    serve("{}");
  }

  /** Does what {@code hotfire ctl} would with these words. */
  void ctl(String step) throws IOException, InterruptedException {
    var request =
        HttpRequest.newBuilder(URI.create(url + "/ctl"))
            .POST(HttpRequest.BodyPublishers.ofString(step))
            .build();
    HttpResponse<String> response = HTTP.send(request, HttpResponse.BodyHandlers.ofString());
    assertThat(response.statusCode()).as("%s: %s", step, response.body()).isEqualTo(200);
  }

  void advance(String time) throws IOException, InterruptedException {
    ctl("advance " + time + " --patience 60s");
  }

  /** Waits for a heartbeat of the producer, without which the broker cannot ask it to check. */
  void announce(DefaultMQProducer producer) {
    MQClientInstance client = client(producer);
    eventually(
        () ->
            client
                .getMQClientAPIImpl()
                .getProducerConnectionList(
                    client.findBrokerAddressInPublish("broker-a"),
                    producer.getProducerGroup(),
                    TIMEOUT_MS));
  }

  void expectSendToFail(Message message) {
    assertThatThrownBy(() -> producer().send(message, 3000))
        .isInstanceOfAny(RemotingException.class, MQClientException.class);
  }

  /** Sends until an attempt is acknowledged. */
  void keepSending(String body) {
    eventually(
        () ->
            assertThat(producer().send(message(body), 3000).getSendStatus())
                .isEqualTo(SendStatus.SEND_OK));
  }

  @AfterEach
  @Override
  void shutDown() throws Exception {
    super.shutDown();
    if (server != null) {
      server.getOutputStream().close();
      String verdict = output.lines().collect(Collectors.joining("\n"));
      assertThat(server.waitFor()).as(verdict).isZero();
    }
  }
}

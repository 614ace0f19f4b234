package example;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Objects;

/** Controls the {@code hotfire serve} that runs the tests. */
final class Hotfire {
  private Hotfire() {}

  /** Takes what {@code hotfire ctl} takes, and returns when the step is done. */
  static void ctl(String step) throws IOException, InterruptedException {
    call(request("/ctl").POST(HttpRequest.BodyPublishers.ofString(step)));
  }

  /** How many messages a topic holds. */
  static long messagesIn(String topic) throws IOException, InterruptedException {
    for (JsonNode each : call(request("/status")).path("topics")) {
      if (each.path("name").asText().equals(topic)) {
        return each.path("messages").asLong();
      }
    }
    return 0;
  }

  private static HttpRequest.Builder request(String path) {
    String url = Objects.requireNonNull(System.getenv("HOTFIRE_URL"), "run under hotfire serve");
    return HttpRequest.newBuilder(URI.create(url + path));
  }

  private static JsonNode call(HttpRequest.Builder request)
      throws IOException, InterruptedException {
    HttpResponse<String> response =
        HttpClient.newHttpClient().send(request.build(), HttpResponse.BodyHandlers.ofString());
    if (response.statusCode() != 200) {
      throw new IOException(response.body());
    }
    return new ObjectMapper().readTree(response.body());
  }
}

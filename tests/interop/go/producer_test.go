package interop

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/apache/rocketmq-client-go/v2"
	"github.com/apache/rocketmq-client-go/v2/consumer"
	"github.com/apache/rocketmq-client-go/v2/primitive"
	"github.com/apache/rocketmq-client-go/v2/producer"
)

func TestEveryFieldComesBack(t *testing.T) {
	f := setUp(t, 1)
	message := f.message("订单").WithTag("paid").WithKeys([]string{"k1", "k2"})
	message.WithProperty("note", `a "quoted" 值`)
	sent := f.send(message)

	got := f.delivered("订单")[0]
	f.equal(got.GetTags(), "paid")
	f.equal(strings.Fields(got.GetKeys()), []string{"k1", "k2"})
	f.equal(got.GetProperty("note"), `a "quoted" 值`)
	f.equal([]string{got.MsgId, got.OffsetMsgId}, []string{sent.MsgID, sent.OffsetMsgID})
}

func TestAsyncOneWayAndBatch(t *testing.T) {
	f := setUp(t, 4)
	outcome := make(chan error, 1)
	f.ok(f.producer.SendAsync(ctx, func(_ context.Context, _ *primitive.SendResult, err error) {
		outcome <- err
	}, f.message("async")))
	f.ok(<-outcome)
	f.ok(f.producer.SendOneWay(ctx, f.message("one-way")))
	f.send(f.message("batch 1"), f.message("batch 2"))

	f.delivered("async", "one-way", "batch 1", "batch 2")
}

func TestLargeBodyIsCompressed(t *testing.T) {
	f := setUp(t, 1)
	text := strings.Repeat("compress me ", 100_000)
	f.sendEach(text)

	f.equal(int(f.delivered(text)[0].StoreSize) < len(text)/10, true)
}

func TestDelayLevelAndTimer(t *testing.T) {
	f := setUp(t, 1)
	f.send(f.message("level").WithDelayTimeLevel(2))
	f.send(f.message("timer").WithDelayTimestamp(time.Now().Add(4 * time.Second)))

	for _, got := range f.delivered("level", "timer") {
		f.equal(got.StoreTimestamp-got.BornTimestamp > 1900, true)
	}
}

// byBody first answers as a message's body begins, and to a check as it ends.
type byBody struct{}

var states = map[string]primitive.LocalTransactionState{
	"commit":   primitive.CommitMessageState,
	"rollback": primitive.RollbackMessageState,
	"unknown":  primitive.UnkonwnState,
}

func (byBody) ExecuteLocalTransaction(m *primitive.Message) primitive.LocalTransactionState {
	return states[strings.Fields(string(m.Body))[0]]
}

func (byBody) CheckLocalTransaction(m *primitive.MessageExt) primitive.LocalTransactionState {
	return states[strings.Fields(string(m.Body))[1]]
}

func TestTransactions(t *testing.T) {
	f := setUp(t, 1)
	sender := must(rocketmq.NewTransactionProducer(byBody{}, producerOptions()...))
	f.start(sender)
	for _, body := range []string{"rollback rollback", "commit commit", "unknown rollback", "unknown commit"} {
		_, err := sender.SendMessageInTransaction(ctx, f.message(body))
		f.ok(err)
	}

	f.delivered("commit commit", "unknown commit")
}

func TestRequestReply(t *testing.T) {
	f := setUp(t, 1)
	replier := f.startProducer()
	f.consume(f.topic, &inbox{answer: func(request *primitive.MessageExt) consumer.ConsumeResult {
		reply := must(consumer.CreateReplyMessage(request, nil))
		reply.Body = []byte("pong") // That call drops the body that it is given.
		// This fails until the requester's first heartbeat, and the requester then asks again.
		_, _ = replier.SendSync(ctx, reply)
		return consumer.ConsumeSuccess
	}})

	f.await(func() any {
		reply, err := f.producer.Request(ctx, 3*time.Second, f.message("ping"))
		if err != nil {
			return err
		}
		return string(reply.Body)
	}, "pong")
}

func TestTrace(t *testing.T) {
	f := setUp(t, 1)
	traces := unique("traces")
	f.createTopic(traces, 1)
	config := &primitive.TraceConfig{TraceTopic: traces, Access: primitive.Local, Resolver: resolver()}
	f.producer = f.startProducer(producer.WithTrace(config))
	id := f.send(f.message("traced")).MsgID
	f.awaitOnly(f.consume(f.topic, &inbox{}, consumer.WithTrace(config)), "traced")

	box := f.consume(traces, &inbox{}, consumer.WithGroupName(unique("group")))
	for _, part := range []string{id, "Pub\x01", "SubBefore\x01", "SubAfter\x01"} {
		f.await(func() any { return strings.Contains(strings.Join(bodies(box.received()), ""), part) }, true)
	}
}

func TestNamespaceAndCredentials(t *testing.T) {
	f := setUp(t, 1)
	f.createTopic("tenant%"+f.topic, 1)
	f.sendEach("outside")
	// A broker without access control ignores the signature.
	keys := primitive.Credentials{AccessKey: "example", SecretKey: "example"}
	f.producer = f.startProducer(producer.WithNamespace("tenant"), producer.WithCredentials(keys))
	f.sendEach("inside")

	f.awaitOnly(f.consume(f.topic, &inbox{}, consumer.WithNamespace("tenant"), consumer.WithCredentials(keys)), "inside")
}

package interop

import (
	"strconv"
	"testing"
	"time"

	"github.com/apache/rocketmq-client-go/v2"
	"github.com/apache/rocketmq-client-go/v2/consumer"
	"github.com/apache/rocketmq-client-go/v2/primitive"
	"github.com/apache/rocketmq-client-go/v2/producer"
)

func TestTagsAndSQL92(t *testing.T) {
	f := setUp(t, 1)
	for n, tag := range []string{"a", "b", "c", "a"} {
		message := f.message(tag + strconv.Itoa(n)).WithTag(tag)
		message.WithProperty("n", strconv.Itoa(n))
		f.send(message)
	}
	byTag := &inbox{selector: consumer.MessageSelector{Type: consumer.TAG, Expression: "a || c"}}
	bySQL := &inbox{selector: consumer.MessageSelector{Type: consumer.SQL92, Expression: "n > 0 AND TAGS <> 'c'"}}

	f.awaitOnly(f.consume(f.topic, byTag), "a0", "c2", "a3")
	f.awaitOnly(f.consume(f.topic, bySQL, consumer.WithGroupName(unique("group"))), "b1", "a3")
}

func TestOrderly(t *testing.T) {
	f := setUp(t, 4)
	f.producer = f.startProducer(producer.WithQueueSelector(producer.NewHashQueueSelector()))
	for _, body := range numbered("m", 30) {
		f.send(f.message(body).WithShardingKey("one key"))
	}

	box := f.consume(f.topic, &inbox{}, consumer.WithConsumerOrder(true))
	f.equal(bodies(f.awaitOnly(box, numbered("m", 30)...)), numbered("m", 30))
}

func TestBroadcasting(t *testing.T) {
	f := setUp(t, 2)
	first := f.consume(f.topic, &inbox{}, consumer.WithConsumerModel(consumer.BroadCasting))
	second := f.consume(f.topic, &inbox{}, consumer.WithConsumerModel(consumer.BroadCasting))
	f.sendEach(numbered("m", 6)...)

	f.awaitOnly(first, numbered("m", 6)...)
	f.awaitOnly(second, numbered("m", 6)...)
}

// A broadcasting member asks the broker for no offset, so only its own setting counts.
func TestStartFromLast(t *testing.T) {
	f := setUp(t, 1)
	f.sendEach("old")
	f.delivered("old")
	box := f.consume(f.topic, &inbox{}, consumer.WithGroupName(unique("group")),
		consumer.WithConsumerModel(consumer.BroadCasting),
		consumer.WithConsumeFromWhere(consumer.ConsumeFromLastOffset))

	f.await(func() any {
		f.sendEach("new")
		return distinct(bodies(box.received()))
	}, []string{"new"})
}

func TestMembersShareTheQueues(t *testing.T) {
	f := setUp(t, 2)
	first, second := f.consume(f.topic, &inbox{}), f.consume(f.topic, &inbox{})
	f.await(func() any {
		f.sendEach("shared", "shared")
		return len(first.received()) > 0 && len(second.received()) > 0
	}, true)

	f.ok(second.Shutdown())
	f.sendEach("alone 1", "alone 2")
	f.awaitOnly(first, "shared", "alone 1", "alone 2")
}

func TestRetriesAndDeadLetter(t *testing.T) {
	f := setUp(t, 1)
	// The client refuses to subscribe to a topic that does not exist yet.
	f.createTopic("%DLQ%"+f.group, 1)
	f.sendEach("poison")
	failing := &inbox{answer: func(*primitive.MessageExt) consumer.ConsumeResult { return consumer.ConsumeRetryLater }}
	f.consume(f.topic, failing, consumer.WithMaxReconsumeTimes(2))

	f.awaitOnly(f.consume("%DLQ%"+f.group, &inbox{}, consumer.WithGroupName(unique("group"))), "poison")
	var retries []int32
	for _, got := range failing.received() {
		f.equal(got.Topic, f.topic)
		retries = append(retries, got.ReconsumeTimes)
	}
	f.equal(retries, []int32{0, 1, 2})
}

func (f *fixture) poll(client rocketmq.PullConsumer, want ...string) {
	f.Helper()
	var polled []string
	f.await(func() any {
		if request, err := client.Poll(ctx, time.Second); err == nil {
			polled = append(polled, bodies(request.GetMsgList())...)
			client.ACK(ctx, request, consumer.ConsumeSuccess)
		}
		return polled
	}, want)
}

func TestPollAndCommit(t *testing.T) {
	f := setUp(t, 1)
	f.sendEach("before")
	client := must(rocketmq.NewPullConsumer(f.consumerOptions()...))
	f.ok(client.Subscribe(f.topic, consumer.MessageSelector{}))
	f.start(client)
	f.poll(client, "before")
	f.ok(client.PersistOffset(ctx, f.topic))

	other, queues := f.startUnassigned()
	f.await(func() any {
		offset, _ := other.CurrentOffset(queues[0])
		return offset
	}, int64(1))
}

func (f *fixture) startUnassigned() (rocketmq.PullConsumer, []*primitive.MessageQueue) {
	client := must(rocketmq.NewPullConsumer(f.consumerOptions()...))
	f.ok(client.Assign(f.topic, nil))
	f.start(client)
	queues, err := client.GetTopicRouteInfo(f.topic)
	f.ok(err)
	return client, queues
}

func TestAssignSeekAndPullFrom(t *testing.T) {
	f := setUp(t, 1)
	f.sendEach(numbered("m", 4)...)
	client, queues := f.startUnassigned()
	first, err := client.OffsetForTimestamp(queues[0], 0)
	f.ok(err)
	f.equal(first, int64(0))

	client.SeekOffset(queues[0], 2)
	f.ok(client.Assign(f.topic, queues))
	f.poll(client, "m02", "m03")
	pulled, err := client.PullFrom(ctx, queues[0], 1, 1)
	f.ok(err)
	f.equal(bodies(pulled.GetMessageExts()), []string{"m01"})
}

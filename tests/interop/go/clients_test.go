// Package interop tests rocketmq-client-go against the cluster that NAMESRV_ADDR names.
package interop

import (
	"context"
	"fmt"
	"log"
	"net"
	"os"
	"reflect"
	"sort"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/rocketmq-client-go/v2"
	"github.com/apache/rocketmq-client-go/v2/admin"
	"github.com/apache/rocketmq-client-go/v2/consumer"
	"github.com/apache/rocketmq-client-go/v2/primitive"
	"github.com/apache/rocketmq-client-go/v2/producer"
	"github.com/apache/rocketmq-client-go/v2/rlog"
)

// The client's own intervals are fixed, and reach 30 s.
const patience = 2 * time.Minute

var (
	ctx         = context.Background()
	nameservers = strings.Split(os.Getenv("NAMESRV_ADDR"), ";")
	broker      string
	admins      admin.Admin
	names       atomic.Int32
)

func TestMain(m *testing.M) {
	if nameservers[0] == "" {
		log.Fatal("run this under hotfire serve")
	}
	if os.Getenv("ROCKETMQ_GO_LOG_LEVEL") == "" {
		rlog.SetLogLevel("fatal")
	}
	admins = must(admin.NewAdmin(admin.WithResolver(resolver())))
	// The admin API wants a broker's address and has no call that gives one, but a message id does.
	sender := must(rocketmq.NewProducer(producerOptions()...))
	check(sender.Start())
	sent := must(sender.SendSync(ctx, primitive.NewMessage(unique("topic"), []byte("where"))))
	id := must(primitive.UnmarshalMsgID([]byte(sent.OffsetMsgID)))
	broker = net.JoinHostPort(id.Addr, fmt.Sprint(id.Port))
	m.Run()
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func unique(prefix string) string {
	return fmt.Sprintf("%s-%d-%d", prefix, os.Getpid(), names.Add(1))
}

func numbered(prefix string, count int) (bodies []string) {
	for i := 0; i < count; i++ {
		bodies = append(bodies, fmt.Sprintf("%s%02d", prefix, i))
	}
	return bodies
}

func resolver() primitive.NsResolver { return primitive.NewPassthroughResolver(nameservers) }

func producerOptions(more ...producer.Option) []producer.Option {
	return append([]producer.Option{
		producer.WithNsResolver(resolver()),
		producer.WithGroupName(unique("producer")),
		producer.WithInstanceName(unique("client")),
		producer.WithSendMsgTimeout(patience),
	}, more...)
}

// A fixture is a parallel test with a topic, a group and a producer of its own.
type fixture struct {
	*testing.T
	topic, group string
	producer     rocketmq.Producer
}

func setUp(t *testing.T, queues int) *fixture {
	t.Parallel()
	f := &fixture{T: t, topic: unique("topic"), group: unique("group")}
	f.createTopic(f.topic, queues)
	f.producer = f.startProducer()
	return f
}

func (f *fixture) ok(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) equal(got, want any) {
	f.Helper()
	if !reflect.DeepEqual(got, want) {
		f.Fatalf("got %v, want %v", got, want)
	}
}

// await asks again until the answer is the wanted one.
func (f *fixture) await(ask func() any, want any) {
	f.Helper()
	deadline := time.Now().Add(patience)
	got := ask()
	for ; !reflect.DeepEqual(got, want) && time.Now().Before(deadline); got = ask() {
		time.Sleep(100 * time.Millisecond)
	}
	f.equal(got, want)
}

func (f *fixture) createTopic(name string, queues int) {
	f.ok(admins.CreateTopic(ctx, admin.WithTopicCreate(name), admin.WithBrokerAddrCreate(broker),
		admin.WithReadQueueNums(queues), admin.WithWriteQueueNums(queues)))
	f.await(func() any {
		found, _ := admins.FetchPublishMessageQueues(ctx, name)
		return len(found)
	}, queues)
}

func (f *fixture) start(client interface {
	Start() error
	Shutdown() error
}) {
	f.Helper()
	f.ok(client.Start())
	f.Cleanup(func() { _ = client.Shutdown() })
}

func (f *fixture) startProducer(options ...producer.Option) rocketmq.Producer {
	client := must(rocketmq.NewProducer(producerOptions(options...)...))
	f.start(client)
	return client
}

func (f *fixture) message(body string) *primitive.Message {
	return primitive.NewMessage(f.topic, []byte(body))
}

func (f *fixture) send(messages ...*primitive.Message) *primitive.SendResult {
	f.Helper()
	result, err := f.producer.SendSync(ctx, messages...)
	f.ok(err)
	f.equal(result.Status, primitive.SendOK)
	return result
}

func (f *fixture) sendEach(bodies ...string) {
	f.Helper()
	for _, body := range bodies {
		f.send(f.message(body))
	}
}

func (f *fixture) consumerOptions(more ...consumer.Option) []consumer.Option {
	return append([]consumer.Option{
		consumer.WithNsResolver(resolver()),
		consumer.WithGroupName(f.group),
		consumer.WithInstance(unique("client")),
		consumer.WithConsumeFromWhere(consumer.ConsumeFromFirstOffset),
	}, more...)
}

// An inbox is a push consumer and what its listener was given.
type inbox struct {
	rocketmq.PushConsumer
	selector consumer.MessageSelector
	answer   func(*primitive.MessageExt) consumer.ConsumeResult // success, if nil

	mutex    sync.Mutex
	messages []*primitive.MessageExt
}

func (f *fixture) consume(topic string, box *inbox, options ...consumer.Option) *inbox {
	f.Helper()
	box.PushConsumer = must(rocketmq.NewPushConsumer(f.consumerOptions(options...)...))
	f.ok(box.Subscribe(topic, box.selector, box.take))
	f.start(box)
	return box
}

func (box *inbox) take(_ context.Context, batch ...*primitive.MessageExt) (consumer.ConsumeResult, error) {
	box.mutex.Lock()
	box.messages = append(box.messages, batch...)
	box.mutex.Unlock()
	if box.answer == nil {
		return consumer.ConsumeSuccess, nil
	}
	return box.answer(batch[0]), nil
}

func (box *inbox) received() []*primitive.MessageExt {
	box.mutex.Lock()
	defer box.mutex.Unlock()
	return append([]*primitive.MessageExt{}, box.messages...)
}

func bodies(messages []*primitive.MessageExt) (all []string) {
	for _, message := range messages {
		all = append(all, string(message.Body))
	}
	return all
}

func distinct(all []string) (sorted []string) {
	seen := map[string]bool{}
	for _, each := range all {
		if !seen[each] {
			seen[each] = true
			sorted = append(sorted, each)
		}
	}
	sort.Strings(sorted)
	return sorted
}

// awaitOnly waits for these bodies and no others. Delivery is at least once, so repeats are allowed.
func (f *fixture) awaitOnly(box *inbox, want ...string) []*primitive.MessageExt {
	f.Helper()
	f.await(func() any { return distinct(bodies(box.received())) }, distinct(want))
	return box.received()
}

// delivered starts a consumer of the test's topic, and waits until it has just these bodies.
func (f *fixture) delivered(want ...string) []*primitive.MessageExt {
	f.Helper()
	return f.awaitOnly(f.consume(f.topic, &inbox{}), want...)
}

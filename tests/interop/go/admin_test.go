package interop

import (
	"testing"

	"github.com/apache/rocketmq-client-go/v2/admin"
)

func (f *fixture) listed() any {
	list, err := admins.FetchAllTopicList(ctx)
	f.ok(err)
	for _, topic := range list.TopicList {
		if topic == f.topic {
			return true
		}
	}
	return false
}

func TestListAndDeleteTopic(t *testing.T) {
	f := setUp(t, 2)
	f.equal(f.listed(), true)
	clusters, err := admins.FetchClusterList(f.topic)
	f.ok(err)
	f.equal(clusters, []string{"DefaultCluster"})

	// A registration that was already on its way can bring the route back.
	f.await(func() any {
		f.ok(admins.DeleteTopic(ctx, admin.WithTopicDelete(f.topic), admin.WithBrokerAddrDelete(broker),
			admin.WithNameSrvAddr(nameservers)))
		return f.listed()
	}, false)
}

func TestListGroups(t *testing.T) {
	f := setUp(t, 1)
	f.sendEach("m")
	f.delivered("m")

	groups, err := admins.GetAllSubscriptionGroup(ctx, broker, patience)
	f.ok(err)
	f.equal(groups.SubscriptionGroupTable[f.group].RetryMaxTimes, 16)
}

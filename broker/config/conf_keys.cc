#include "hotfire/broker/config/conf_keys.h"

#include <array>

namespace hotfire::broker {
namespace {

using enum Bearing;
using enum ConfType;

enum Versions : uint8_t { kBoth, kOnly4, kOnly5 };

struct Row {
  Bearing bearing;
  Versions versions;
  ConfType type;
  std::string_view keys;  // Each is "NAME," or "NAME=DEFAULT,".
};

// The setters of the classes that the brokers of 4.9.8 and 5.3.3 fill from the file.
// clang-format off
constexpr auto kRows = std::to_array<Row>({
    {kIdentity, kBoth, kLong,
     "brokerId=0,"},
    {kIdentity, kBoth, kText,
     "brokerName,"},
    {kSimulated, kBoth, kChoice,
     "brokerRole=ASYNC_MASTER,flushDiskType=ASYNC_FLUSH,"},
    {kSimulated, kBoth, kFlag,
     "autoCreateSubscriptionGroup=true,autoCreateTopicEnable=true,brokerFastFailureEnable=true,"
     "checkCRCOnRecover=true,cleanFileForciblyEnable=true,enablePropertyFilter=false,"
     "messageIndexEnable=true,notifyConsumerIdsChangedEnable=true,"
     "rejectTransactionMessage=false,slaveReadEnable=false,"},
    {kSimulated, kBoth, kInt,
     "brokerPermission=6,cleanResourceInterval=10000,defaultTopicQueueNums=8,"
     "diskMaxUsedSpaceRatio=75,fileReservedTime=72,flushCommitLogLeastPages=4,"
     "flushCommitLogThoroughInterval=10000,flushConsumeQueueLeastPages=2,"
     "flushConsumeQueueThoroughInterval=60000,flushConsumerOffsetInterval=5000,"
     "flushIntervalCommitLog=500,flushIntervalConsumeQueue=1000,haHousekeepingInterval=20000,"
     "haSendHeartbeatInterval=5000,haTransferBatchSize=32768,mappedFileSizeCommitLog=1073741824,"
     "mappedFileSizeConsumeQueue=6000000,maxHashSlotNum=5000000,maxIndexNum=20000000,"
     "maxMessageSize=4194304,maxTransferBytesOnMessageInMemory=262144,"
     "maxTransferCountOnMessageInMemory=32,registerNameServerPeriod=30000,slaveTimeout=3000,"
     "syncFlushTimeout=5000,transactionCheckMax=15,"},
    {kSimulated, kBoth, kLong,
     "flushDelayOffsetInterval=10000,transactionTimeOut=6000,waitTimeMillsInSendQueue=200,"},
    {kSimulated, kBoth, kText,
     "deleteWhen=04,"
     "messageDelayLevel=1s 5s 10s 30s 1m 2m 3m 4m 5m 6m 7m 8m 9m 10m 20m 30m 1h 2h,"},
    {kSimulated, kBoth, kFlag,
     "traceTopicEnable=false,"},
    {kSimulated, kOnly4, kInt,
     "haSlaveFallbehindMax=268435456,"},
    {kSimulated, kOnly4, kLong,
     "transactionCheckInterval=60000,"},
    {kSimulated, kOnly5, kFlag,
     "timerWheelEnable=true,useServerSideResetOffset=true,"},
    {kSimulated, kOnly5, kInt,
     "deleteFileBatchMax=10,diskSpaceCleanForciblyRatio=85,diskSpaceWarningLevelRatio=90,"
     "haMaxGapNotInSync=268435456,inSyncReplicas=1,minInSyncReplicas=1,"
     "timerFlushIntervalMs=1000,timerMaxDelaySec=259200,timerPrecisionMs=1000,totalReplicas=1,"
     "transactionOpBatchInterval=3000,"},
    {kSimulated, kOnly5, kLong,
     "channelExpiredTimeout=120000,transactionCheckInterval=30000,"},
    {kSimulated, kOnly5, kFlag,
     "allAckInSyncStateSet=false,enableControllerMode=false,recallMessageEnable=false,"
     "enablePopMessageThreshold=false,"},
    {kSimulated, kOnly5, kInt,
     "brokerElectionPriority=2147483647,brokerHeartbeatInterval=1000,reviveQueueNum=8,"},
    {kSimulated, kOnly5, kLong,
     "checkSyncStateSetPeriod=5000,controllerHeartBeatTimeoutMills=10000,"
     "haMaxTimeSlaveNotCatchup=15000,reviveInterval=1000,syncBrokerMetadataPeriod=5000,"
     "popInflightMessageThreshold=10000,syncControllerMetadataPeriod=10000,"},
    {kSimulated, kOnly5, kChoice,
     "defaultMessageRequestMode=PULL,"},
    {kFeature, kBoth, kFlag,
     "duplicationEnable=false,enableDLegerCommitLog=false,transientStorePoolEnable=false,"},
    {kFeature, kBoth, kText,
     "messageStorePlugIn,"},
    {kFeature, kOnly5, kFlag,
     "asyncLearner=false,enableSlaveActingMaster=false,readUnCommitted=false,"},
    {kFeature, kOnly5, kText,
     "storeType=default,"},
    {kDetail, kBoth, kFlag,
     "disableConsumeIfConsumerReadSlowly=false,enableScheduleAsyncDeliver=false,"
     "filterSupportRetry=false,flushCommitLogTimed=true,longPollingEnable=true,"
     "messageIndexSafe=false,offsetCheckInSlave=false,"},
    {kDetail, kBoth, kInt,
     "accessMessageInMemoryMaxRatio=40,maxTransferBytesOnMessageInDisk=65536,"
     "maxTransferCountOnMessageInDisk=8,sendThreadPoolQueueCapacity=10000,"
     "serverChannelMaxIdleTimeSeconds=120,"},
    {kDetail, kBoth, kLong,
     "osPageCacheBusyTimeOutMills=1000,startAcceptSendRequestTimeStamp=0,"
     "waitTimeMillsInPullQueue=5000,waitTimeMillsInTransactionQueue=3000,"},
    {kDetail, kOnly5, kFlag,
     "asyncSendEnable=true,"
     "coldDataFlowControlEnable=false,enableAutoInSyncReplicas=false,"
     "enableBroadcastOffsetStore=true,enableCleanExpiredOffset=false,"
     "enableRegisterProducer=true,enableRemoteEscape=false,enabledAppendPropCRC=false,"
     "forceVerifyPropCRC=false,haFlowControlEnable=false,lockInStrictMode=false,"
     "realTimeNotifyConsumerChange=true,rejectPullConsumerEnable=false,"
     "syncFromLastFile=false,syncMasterFlushOffsetWhenStartup=false,"
     "timerEnableRetryUntilSuccess=false,timerInterceptDelayLevel=false,"
     "timerSkipUnknownError=false,timerStopEnqueue=false,useStaticSubscription=false,"},
    {kDetail, kOnly5, kInt,
     "disappearTimeAfterStart=-1,maxFilterMessageSize=16000,maxRecoveryCommitlogFiles=30,"
     "putMessageTimeout=8000,timerCongestNumEachSlot=2147483647,timerRollWindowSlot=172800,"
     "transactionOpMsgMaxSize=4096,"},
    {kDetail, kOnly5, kLong,
     "subscriptionExpiredTimeout=600000,"},
    {kNone, kBoth, kFlag,
     "aclEnable,autoDeleteUnusedStats,brokerTopicEnable,clientCloseSocketIfTimeout,"
     "clientPooledByteBufAllocatorEnable,clusterTopicEnable,compressedRegister,debugLockEnable,"
     "diskFallRecorded,enableBatchPush,enableCalcFilterBitMap,enableConsumeQueueExt,"
     "enableDetailStat,enableLmq,enableMultiDispatch,enableScheduleMessageStats,"
     "fastFailIfNoBufferInStorePool,fetchNamesrvAddrByAddressServer,forceRegister,highSpeedMode,"
     "isolateLogEnable,serverPooledByteBufAllocatorEnable,storeReplyMessageEnable,traceOn,"
     "transferMsgByHeap,useEpollNativeSelector,useReentrantLockWhenPutMessage,"
     "useTLS,warmMapedFileEnable,"},
    {kNone, kBoth, kInt,
     "adminBrokerThreadPoolNums,bitMapLengthConsumeQueueExt,clientAsyncSemaphoreValue,"
     "clientCallbackExecutorThreads,clientChannelMaxIdleTimeSeconds,clientManageThreadPoolNums,"
     "clientManagerThreadPoolQueueCapacity,clientOnewaySemaphoreValue,clientSocketRcvBufSize,"
     "clientSocketSndBufSize,clientWorkerThreads,commercialBaseCount,commitCommitLogLeastPages,"
     "commitCommitLogThoroughInterval,commitIntervalCommitLog,connectTimeoutMillis,"
     "consumerManageThreadPoolNums,consumerManagerThreadPoolQueueCapacity,defaultQueryMaxNum,"
     "deleteCommitLogFilesInterval,deleteConsumeQueueFilesInterval,"
     "destroyMapedFileIntervalForcibly,endTransactionPoolQueueCapacity,"
     "endTransactionThreadPoolNums,expectConsumerNumUseFilter,"
     "flushConsumerOffsetHistoryInterval,flushLeastPagesWhenWarmMapedFile,haListenPort,"
     "heartbeatThreadPoolNums,heartbeatThreadPoolQueueCapacity,listenPort,"
     "mappedFileSizeConsumeQueueExt,maxErrorRateOfBloomFilter,maxLmqConsumeQueueNum,"
     "maxMsgsNumBatch,processReplyMessageThreadPoolNums,pullMessageThreadPoolNums,"
     "pullThreadPoolQueueCapacity,putMessageFutureThreadPoolNums,putMsgIndexHightWater,"
     "putThreadPoolQueueCapacity,queryMessageThreadPoolNums,queryThreadPoolQueueCapacity,"
     "redeleteHangedFileInterval,registerBrokerTimeoutMills,replyThreadPoolQueueCapacity,"
     "scheduleAsyncDeliverMaxPendingLimit,scheduleAsyncDeliverMaxResendNum2Blocked,"
     "sendMessageThreadPoolNums,serverAsyncSemaphoreValue,serverCallbackExecutorThreads,"
     "serverOnewaySemaphoreValue,serverSelectorThreads,serverSocketBacklog,"
     "serverSocketRcvBufSize,serverSocketSndBufSize,serverWorkerThreads,transientStorePoolSize,"
     "writeBufferHighWaterMark,writeBufferLowWaterMark,"},
    {kNone, kBoth, kLong,
     "channelNotActiveInterval,consumerFallbehindThreshold,filterDataCleanTimeSpan,"
     "shortPollingTimeMills,waitTimeMillsInHeartbeatQueue,"},
    {kNone, kBoth, kText,
     "brokerClusterName,brokerIP1,brokerIP2,configBlackList,dLegerGroup,dLegerPeers,"
     "dLegerSelfId,haMasterAddress,msgTraceTopicName,namesrvAddr,preferredLeaderId,"
     "readOnlyCommitLogStorePaths,regionId,rocketmqHome,storePathCommitLog,"
     "rmqAddressServerDomain,rmqAddressServerSubGroup,storePathDLedgerCommitLog,storePathRootDir,"},
    {kNone, kOnly4, kFlag,
     "commercialEnable,"},
    {kNone, kOnly4, kInt,
     "commercialBigCount,commercialTimerCount,commercialTransCount,filterServerNums,"
     "maxDelayTime,"},
    {kNone, kOnly5, kFlag,
     "accountStatsEnable,accountStatsPrintZeroValues,allowRecallWhenBrokerNotWriteable,"
     "appendAckAsync,appendCkAsync,authenticationEnabled,authorizationEnabled,"
     "autoMessageVersionOnTopicLen,clearRetryTopicWhenDeleteTopic,coldCtrStrategyEnable,"
     "coldDataScanEnable,compatibleWithOldNameSrv,dataReadAheadEnable,disableCallbackExecutor,"
     "disableNettyWorkerGroup,dispatchFromSenderThread,enableAsyncReput,"
     "enableBuildConsumeQueueConcurrently,enableCompaction,enableCreateSysGroup,"
     "enableFastChannelEventProcess,enableLmqStats,enableMixedMessageType,"
     "enableNetWorkFlowControl,enableNotifyAfterPopOrderLockRelease,"
     "enableNotifyBeforePopCalculateLag,enablePopBatchAck,enablePopBufferMerge,enablePopLog,"
     "enableReconnectForGoAway,enableRetryTopicV2,enableRocksDBLog,"
     "enableShutdownGracefully,enableSingleTopicRegister,enableSkipLongAwaitingAck,"
     "enableSplitRegistration,estimateAccumulation,fetchControllerAddrByDnsLookup,"
     "fetchNameSrvAddrByDnsLookup,inBrokerContainer,initPopOffsetByCheckMsgInMem,"
     "litePullMessageEnable,mappedFileSwapEnable,metricsInDelta,migrateAuthFromV1Enabled,"
     "popConsumerFSServiceInit,popConsumerKVServiceEnable,popConsumerKVServiceInit,"
     "popConsumerKVServiceLog,popResponseReturnActualRetryTopic,printChannelGroups,"
     "putConsumeQueueDataByFileChannel,realTimePersistRocksDBConfig,"
     "recheckReputOffsetFromCq,recoverConcurrently,retrieveMessageFromPopRetryTopicV1,"
     "rocksdbCQDoubleWriteEnable,scanAvailableNameSrv,searchBcqByCacheEnable,"
     "serverLoadBalancerEnable,serverNettyWorkerGroupEnable,skipPreOnline,"
     "skipWhenCKRePutReachMaxTimes,timerEnableCheckMetrics,useABSLock,usePIDColdCtrStrategy,"
     "validateSystemTopicWhenUpdateTopic,wakeCommitWhenPutMessage,wakeFlushWhenPutMessage,"},
    {kNone, kOnly5, kInt,
     "accessMessageInMemoryHotRatio,ackMessageThreadPoolNums,ackThreadPoolQueueCapacity,"
     "aclCacheExpiredSecond,aclCacheMaxNum,aclCacheRefreshSecond,"
     "adminBrokerThreadPoolQueueCapacity,batchDispatchRequestThreadPoolNums,"
     "cleanOfflineBrokerInterval,"
     "commercialSizePerMsg,commitLogSwapMapReserveFileNum,compactionCqMappedFileSize,"
     "compactionMappedFileSize,compactionScheduleInternal,compactionThreadNum,"
     "correctLogicMinOffsetForceInterval,correctLogicMinOffsetSleepInterval,"
     "defaultPopShareQueueNum,dispatchCqCacheNum,dispatchCqThreads,"
     "litePullMessageThreadPoolNums,litePullThreadPoolQueueCapacity,"
     "loadBalanceProcessorThreadPoolNums,loadBalanceThreadPoolQueueCapacity,"
     "logicQueueSwapMapReserveFileNum,mappedFileSizeTimerLog,mapperFileSizeBatchConsumeQueue,"
     "maxAsyncPutMessageRequests,maxBatchDeleteFilesNum,maxConsumeQueueScan,maxOffsetMapSize,"
     "maxStatsIdleTimeInMinutes,maxTopicLength,metricsOtelCardinalityLimit,"
     "metricsPromExporterPort,popCkMaxBufferSize,popCkOffsetMaxQueueSize,popCkStayBufferTime,"
     "popCkStayBufferTimeOut,popFromRetryProbability,popPollingMapSize,popPollingSize,"
     "popReviveMaxAttemptTimes,popReviveMaxReturnSizePerRead,printChannelGroupsMinNum,"
     "pullBatchMaxMessageCount,recoverThreadPoolNums,replicasPerDiskPartition,"
     "rocksdbFlushWalFrequency,sampleCountThreshold,sampleSteps,sendHeartbeatTimeoutMillis,"
     "shutdownWaitTimeSeconds,spinLockCollisionRetreatOptimalDegree,splitRegistrationSize,"
     "statefulAuthenticationCacheExpiredSecond,statefulAuthenticationCacheMaxNum,"
     "statefulAuthorizationCacheExpiredSecond,statefulAuthorizationCacheMaxNum,"
     "syncBrokerMemberGroupPeriod,timerColdDataCheckIntervalMs,timerGetMessageThreadNum,"
     "timerMetricSmallThreshold,timerProgressLogIntervalMs,timerPutMessageThreadNum,"
     "topicQueueLockNum,travelCqFileNumWhenGetMessage,updateNameServerAddrPeriod,"
     "userCacheExpiredSecond,userCacheMaxNum,userCacheRefreshSecond,"},
    {kNone, kOnly5, kLong,
     "broadcastOffsetExpireMaxSecond,broadcastOffsetExpireSecond,brokerNotActiveTimeoutMillis,"
     "cgColdReadThreshold,cleanRocksDBDirtyCQIntervalMin,"
     "cleanSwapedMapInterval,commitLogForceSwapMapInterval,commitLogSwapMapInterval,"
     "consumerOffsetUpdateVersionStep,"
     "delayOffsetUpdateVersionStep,fetchNamesrvAddrInterval,forwardTimeout,"
     "globalColdReadThreshold,loadBalancePollNameServerInterval,"
     "logicQueueForceSwapMapInterval,logicQueueSwapMapInterval,maxChecksumRange,"
     "maxHaTransferByteInSecond,maxPopPollingSize,maxReconnectIntervalTimeSeconds,"
     "maxSlaveResendLength,memTableFlushIntervalMs,metricGrpcExporterIntervalInMills,"
     "metricGrpcExporterTimeOutInMills,metricLoggingExporterIntervalInMills,"
     "popLongPollingForceNotifyInterval,reviveAckWaitMs,"
     "reviveMaxSlow,reviveScanTime,rocksdbWalFileRollingThreshold,"
     "statRocksDBCQIntervalSec,"
     "transactionMetricFlushInterval,waitTimeMillsInAckQueue,waitTimeMillsInAdminBrokerQueue,"
     "waitTimeMillsInLitePullQueue,"},
    {kNone, kOnly5, kText,
     "authConfigPath,authenticationMetadataProvider,authenticationProvider,"
     "authenticationStrategy,authenticationWhitelist,authorizationMetadataProvider,"
     "authorizationProvider,authorizationStrategy,authorizationWhitelist,bindAddress,"
     "bottomMostCompressionTypeForConsumeQueueStore,brokerConfigPath,clusterName,"
     "configManagerVersion,configName,controllerAddr,initAuthenticationUser,"
     "innerClientAuthenticationCredentials,logicalDiskSpaceCleanForciblyThreshold,"
     "metricsExporterType,metricsGrpcExporterHeader,metricsGrpcExporterTarget,metricsLabel,"
     "metricsPromExporterHost,rocksdbCompressionType,socksProxyConfig,storePathBrokerIdentity,"
     "storePathEpochFile,"},
});
// clang-format on

// Calls visit(name, key) for each key of the version, until it returns true.
template <typename Visit>
void VisitKeys(Version version, Visit visit) {
  for (const Row& row : kRows) {
    if (row.versions == (version == Version::k5 ? kOnly4 : kOnly5)) continue;
    for (std::string_view rest = row.keys; !rest.empty(); rest.remove_prefix(rest.find(',') + 1)) {
      const std::string_view name = rest.substr(0, rest.find_first_of("=,"));
      const size_t begin = name.size() + (rest[name.size()] == '=' ? 1 : 0);
      if (visit(name, ConfKey{row.bearing, row.type, rest.substr(begin, rest.find(',') - begin)})) {
        return;
      }
    }
  }
}

}  // namespace

std::optional<ConfKey> FindConfKey(std::string_view name, Version version) {
  std::optional<ConfKey> found;
  VisitKeys(version, [&](std::string_view each, const ConfKey& key) {
    if (each == name) found = key;
    return found.has_value();
  });
  return found;
}

std::vector<std::string_view> ConfKeyNames(Version version) {
  std::vector<std::string_view> names;
  VisitKeys(version, [&](std::string_view name, const ConfKey& /*key*/) {
    names.push_back(name);
    return false;
  });
  return names;
}

}  // namespace hotfire::broker

%% One UE's context: a state machine that takes it from request to release. Each
%% state is named for the message that it waits for.
-module(enb_ue).

-behaviour(gen_statem).

-export([start_link/2, deliver/3]).
-export([callback_mode/0, init/1, handle_event/4]).

-include("RRC.hrl").

-record(ue, {
    link :: pid(),
    id :: enb_link:ue_id(),
    rounds :: non_neg_integer(),
    hog_rounds :: non_neg_integer(),
    guard :: pos_integer(),
    identity = 0 :: non_neg_integer(),
    transaction = 0 :: 0..3,
    checksum = 0 :: non_neg_integer(),
    guti = <<>> :: binary(),
    pti = 0 :: byte()
}).

-type state() :: request | setup_complete | security_complete | capability | reconfigured | detach.
-type step() :: {state(), rrc:downlink() | nothing, #ue{}} | {attached, #ue{}} | unexpected.

%% Starts without gen_statem's handshake, which would make the link wait for
%% every new UE in turn.
-spec start_link(enb_link:ue_id(), enb_link:config()) -> pid().
start_link(Id, #{rounds := Rounds, hog_rounds := HogRounds, guard := Guard}) ->
    UE = #ue{link = self(), id = Id, rounds = Rounds, hog_rounds = HogRounds, guard = Guard},
    proc_lib:spawn_link(?MODULE, init, [UE]).

-spec deliver(pid(), byte(), binary()) -> ok.
deliver(UE, Channel, Bytes) -> gen_statem:cast(UE, {Channel, Bytes}).

-spec callback_mode() -> handle_event_function.
callback_mode() -> handle_event_function.

-spec init(#ue{}) -> no_return().
init(UE) -> gen_statem:enter_loop(?MODULE, [], request, UE).

-spec handle_event(gen_statem:event_type(), term(), state(), #ue{}) ->
    gen_statem:event_handler_result(state()).
handle_event(cast, {Channel, Bytes}, State, #ue{link = Link, id = Id, guard = Guard} = UE) ->
    case step(State, rrc:decode(Channel, Bytes), UE) of
        {Next, nothing, Updated} ->
            {next_state, Next, Updated, {state_timeout, Guard, guard}};
        {Next, Reply, Updated} ->
            enb_link:send(Link, Id, Reply),
            {next_state, Next, Updated, {state_timeout, Guard, guard}};
        {attached, Updated} ->
            release(attached, Updated#ue.checksum, Updated);
        unexpected ->
            release(failed, abort, UE)
    end;
handle_event(state_timeout, guard, _, UE) ->
    release(expired, abort, UE).

-spec release(attached | failed | expired, non_neg_integer() | abort, #ue{}) -> {stop, {shutdown, term()}}.
release(Outcome, Checksum, #ue{id = Id, transaction = Last}) ->
    {stop, {shutdown, {Outcome, Id, rrc:encode(rrc:release((Last + 1) rem 4, Checksum))}}}.

%% A reply must carry the transaction id of our request. Each clause checks that by matching T twice.
-spec step(state(), {atom(), term()} | malformed, #ue{}) -> step().
step(request, {connectionRequest, #'ConnectionRequest'{form = {r8, IEs}}}, UE) ->
    #'RequestIEs'{identity = {_, <<Identity:40>>}, cause = Cause} = IEs,
    Known = work(UE#ue{
        identity = Identity,
        transaction = Identity rem 4,
        rounds = rounds(Cause, UE),
        checksum = synthetic:seed(Identity)
    }),
    {setup_complete, rrc:setup(Known#ue.transaction, Identity), Known};
step(setup_complete, {setupComplete, #'SetupComplete'{transaction = T, form = {r8, IEs}}}, #ue{transaction = T} = UE) ->
    case {IEs#'SetupCompleteIEs'.selectedPLMN, nas:attach_request(IEs#'SetupCompleteIEs'.nas)} of
        {1, {ok, Imsi, Ciphers, Integrity, Pti}} when Integrity band 16#70 =/= 0 ->
            Next = advance(UE#ue{guti = nas:guti(Imsi), pti = Pti}),
            {security_complete, rrc:security_mode(Next#ue.transaction, best(Ciphers), best(Integrity)), Next};
        _ ->
            unexpected
    end;
step(security_complete, {securityModeComplete, #'Acknowledgement'{transaction = T, form = {r8, _}}}, #ue{transaction = T} = UE) ->
    Next = advance(UE),
    {capability, rrc:enquiry(Next#ue.transaction), Next};
step(capability, {capabilityInformation, #'CapabilityInformation'{transaction = T, form = {r8, IEs}}}, #ue{transaction = T} = UE) ->
    case IEs#'CapabilityIEs'.containers of
        [#'CapabilityContainer'{technology = eutra, capability = Capability}] ->
            reconfigure(rrc:carriers(Capability), advance(UE));
        _ ->
            unexpected
    end;
step(reconfigured, {reconfigurationComplete, #'Acknowledgement'{transaction = T, form = {r8, _}}}, #ue{transaction = T} = UE) ->
    {detach, nothing, work(UE)};
step(detach, {informationTransfer, #'InformationTransfer'{form = {r8, #'TransferIEs'{information = {nas, Nas}}}}}, UE) ->
    case nas:is_detach(Nas, UE#ue.guti) of
        true -> {attached, work(UE)};
        false -> unexpected
    end;
step(_, _, _) ->
    unexpected.

-spec reconfigure([non_neg_integer()], #ue{}) -> step().
reconfigure([], _) ->
    unexpected;
reconfigure(Carriers, #ue{identity = Identity} = UE) ->
    Accept = nas:attach_accept(UE#ue.guti, UE#ue.pti, Identity, UE#ue.rounds, UE#ue.checksum),
    {reconfigured, rrc:reconfiguration(UE#ue.transaction, Identity, Carriers, Accept), UE}.

%% A UE that is meant to hog the CPU gives the establishment cause mo-Data.
-spec rounds(atom(), #ue{}) -> non_neg_integer().
rounds('mo-Data', #ue{hog_rounds = Rounds}) when Rounds > 0 -> Rounds;
rounds(_, #ue{rounds = Rounds}) -> Rounds.

-spec work(#ue{}) -> #ue{}.
work(#ue{checksum = X, rounds = Rounds} = UE) -> UE#ue{checksum = synthetic:work(X, Rounds)}.

%% Does a message's work, and begins the next transaction.
-spec advance(#ue{}) -> #ue{}.
advance(#ue{transaction = T} = UE) -> work(UE#ue{transaction = (T + 1) rem 4}).

%% Chooses the best algorithm that the UE supports. Each has one bit in the UE's capabilities.
-spec best(byte()) -> aes | snow3G | zuc | none.
best(Bits) when Bits band 16#20 =/= 0 -> aes;
best(Bits) when Bits band 16#40 =/= 0 -> snow3G;
best(Bits) when Bits band 16#10 =/= 0 -> zuc;
best(_) -> none.

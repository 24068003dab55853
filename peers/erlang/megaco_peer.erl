%% Measures the H.248 codecs of OTP's megaco application on messages that the Go
%% side has encoded: the twin of internal/workload/codec.
-module(megaco_peer).

-export([bench/1, mstone/1]).

-define(EXIT_NO_MEGACO, 3).
%% How many messages are decoded, and then encoded, between two readings of the clock.
-define(BATCH, 32).
%% The heap's size, in words. It holds a whole batch, which avoids most collections, as in a real server.
-define(HEAP, {min_heap_size, 100_000}).

-type codec() :: {module(), Config :: list()}.
%% A message: its version, its bytes, and the bytes that OTP must write for it.
-type sample() :: {Version :: 1..3, In :: binary(), Out :: binary()}.

-spec bench(busyhour:args()) -> ok.
bench(#{file := File, flex := Flex, micros := Micros}) ->
    Scanner = scanner(Flex =:= "true"),
    lists:foreach(
        fun({Name, Messages}) ->
            Measure = fun() -> bench(codec(Name, Scanner), Messages, Micros * 1000) end,
            meter:print("megaco", [], await(start(fun() -> refusals(Name, Measure) end)))
        end,
        sets(File)
    ).

-spec bench(codec(), [binary(), ...], pos_integer()) -> meter:result().
bench(Codec, Messages, Budget) ->
    Samples = samples(Codec, Messages),
    Batches = batches(Samples),
    _ = passes(Codec, Batches, Budget div 4, {0, 0, 0}),
    {{Ops, Decoding, Encoding}, Metrics} = meter:measure(1, fun() -> passes(Codec, Batches, Budget, {0, 0, 0}) end),
    #{
        metrics => Metrics#{
            ops => Ops,
            seconds => (Decoding + Encoding) / 1.0e9,
            decode_ns => Decoding / Ops,
            encode_ns => Encoding / Ops,
            total_ns => (Decoding + Encoding) / Ops,
            messages => length(Samples),
            bytes => lists:sum([byte_size(Out) || {_, _, Out} <- Samples]) / length(Samples)
        }
    }.

-spec batches([sample()]) -> [[sample()]].
batches(Samples) when length(Samples) =< ?BATCH ->
    [Samples];
batches(Samples) ->
    {Batch, Rest} = lists:split(?BATCH, Samples),
    [Batch | batches(Rest)].

-spec passes(codec(), [[sample()]], non_neg_integer(), Totals) -> Totals when
    Totals :: {Ops :: integer(), Decoding :: integer(), Encoding :: integer()}.
passes(_, _, Budget, {Ops, Decoding, Encoding} = Totals) when Ops > 0, Decoding + Encoding >= Budget ->
    Totals;
passes(Codec, Batches, Budget, Totals) ->
    passes(Codec, Batches, Budget, lists:foldl(fun(Batch, Sum) -> timed(Codec, Batch, Sum) end, Totals, Batches)).

-spec timed(codec(), [sample()], Totals) -> Totals when Totals :: {integer(), integer(), integer()}.
timed(Codec, Batch, {Ops, Decoding, Encoding}) ->
    Start = erlang:monotonic_time(nanosecond),
    Decoded = [{Version, decode(Codec, Version, In)} || {Version, In, _} <- Batch],
    Middle = erlang:monotonic_time(nanosecond),
    Encoded = [encode(Codec, Version, Message) || {Version, Message} <- Decoded],
    End = erlang:monotonic_time(nanosecond),
    Encoded = [Out || {_, _, Out} <- Batch],
    {Ops + length(Batch), Decoding + Middle - Start, Encoding + End - Middle}.

-spec mstone(busyhour:args()) -> ok.
mstone(#{file := File, cores := Cores, workers := Workers, micros := Micros}) ->
    Scanner = scanner(true),
    Sets = sets(File),
    Measure = fun(N) ->
        Jobs = [{Codec, samples(Codec, Messages)} || {Name, Messages} <- Sets, Codec <- [codec(Name, Scanner)]],
        Crowd = lists:append(lists:duplicate(Workers, Jobs)),
        erlang:system_flag(schedulers_online, min(N, erlang:system_info(schedulers))),
        _ = crowd(Crowd, Micros div 4),
        {Ops, #{seconds := Seconds} = Metrics} = meter:measure(1, fun() -> crowd(Crowd, Micros) end),
        #{metrics => Metrics#{ops => Ops, messages_per_second => Ops / Seconds}}
    end,
    lists:foreach(
        fun(N) -> meter:print("mstone", [], refusals(<<"some encoding">>, fun() -> Measure(binary_to_integer(N)) end)) end,
        binary:split(list_to_binary(Cores -- "[]"), <<" ">>, [global])
    ).

-spec crowd([{codec(), [sample()]}], non_neg_integer()) -> non_neg_integer().
crowd(Jobs, Micros) ->
    Deadline = erlang:monotonic_time(microsecond) + Micros,
    Workers = [start(fun() -> work(Codec, Samples, Samples, Deadline, 0) end) || {Codec, Samples} <- Jobs],
    lists:sum([await(Worker) || Worker <- Workers]).

-spec work(codec(), [sample()], [sample(), ...], integer(), non_neg_integer()) -> non_neg_integer().
work(Codec, [], All, Deadline, Ops) ->
    work(Codec, All, All, Deadline, Ops);
work(Codec, [{Version, In, Out} | Rest], All, Deadline, Ops) ->
    case Ops rem 8 =:= 0 andalso erlang:monotonic_time(microsecond) > Deadline of
        true ->
            Ops;
        false ->
            Out = encode(Codec, Version, decode(Codec, Version, In)),
            work(Codec, Rest, All, Deadline, Ops + 1)
    end.

-spec start(fun(() -> term())) -> reference().
start(Fun) ->
    {Parent, Tag} = {self(), make_ref()},
    _ = spawn_opt(fun() -> Parent ! {Tag, catch {ok, Fun()}} end, [?HEAP]),
    Tag.

-spec await(reference()) -> term().
await(Tag) ->
    receive
        {Tag, {ok, Value}} -> Value;
        {Tag, Failure} -> error(Failure)
    end.

%% OTP refuses some legal messages. It cannot do the same work then, so it is not measured.
-spec refusals(binary(), fun(() -> meter:result())) -> meter:result().
refusals(Name, Measure) ->
    try
        Measure()
    catch
        throw:{refused, N} ->
            Text = io_lib:format("OTP cannot read and write message ~b in ~s; leave that one out", [N, Name]),
            #{status => skipped, reason => iolist_to_binary(Text)}
    end.

%% What OTP writes is not always what it read: its deflate differs from ours, and
%% its flex scanner changes the case of strings. So later results are compared with the first.
-spec samples(codec(), [binary()]) -> [sample()].
samples(Codec, Messages) ->
    [
        try
            Version = version(Codec, In),
            {Version, In, encode(Codec, Version, decode(Codec, Version, In))}
        catch
            _:_ -> throw({refused, N})
        end
     || {N, In} <- lists:enumerate(Messages)
    ].

%% A connection knows its version, so finding it is no part of what is measured.
-spec version(codec(), binary()) -> 1..3.
version({Module, Config}, Bytes) ->
    hd([
        Version
     || Version <- [1, 2, 3],
        {ok, {'MegacoMessage', _, {'Message', Stated, _, _}}} <- [catch Module:decode_message(Config, Version, Bytes)],
        Stated =:= Version
    ]).

-spec decode(codec(), 1..3, binary()) -> tuple().
decode({Module, Config}, Version, Bytes) ->
    {ok, Message} = Module:decode_message(Config, Version, Bytes),
    Message.

-spec encode(codec(), 1..3, tuple()) -> binary().
encode({Module, Config}, Version, Message) ->
    {ok, Bytes} = Module:encode_message(Config, Version, Message),
    iolist_to_binary(Bytes).

-spec codec(binary(), Scanner :: list()) -> codec().
codec(<<"pretty">>, Scanner) -> {megaco_pretty_text_encoder, Scanner};
codec(<<"compact">>, Scanner) -> {megaco_compact_text_encoder, Scanner};
codec(<<"ber">>, _) -> {megaco_ber_encoder, []};
codec(<<"ber_native">>, _) -> {megaco_ber_encoder, [native]};
codec(<<"per">>, _) -> {megaco_per_encoder, []};
codec(<<"per_native">>, _) -> {megaco_per_encoder, [native]};
codec(<<"erl_dist">>, _) -> {megaco_erl_dist_encoder, []};
codec(<<"erl_dist_z">>, _) -> {megaco_erl_dist_encoder, [compressed]};
codec(<<"erl_dist_mc">>, _) -> {megaco_erl_dist_encoder, [megaco_compressed]};
codec(<<"erl_dist_mc_z">>, _) -> {megaco_erl_dist_encoder, [megaco_compressed, compressed]}.

%% The configuration of the text codecs. It also finds out whether megaco is there.
-spec scanner(Flex :: boolean()) -> list().
scanner(Flex) ->
    case code:ensure_loaded(megaco_flex_scanner) of
        {error, _} ->
            halt(?EXIT_NO_MEGACO);
        {module, _} when not Flex ->
            [];
        {module, Module} ->
            case Module:start() of
                {ok, Ports} -> [{flex, Ports}];
                {error, _} -> halt(?EXIT_NO_MEGACO)
            end
    end.

-spec sets(string()) -> [{Encoding :: binary(), [binary()]}].
sets(File) ->
    {ok, Text} = file:read_file(File),
    [
        {Name, [binary:decode_hex(Hex) || Hex <- Messages]}
     || Line <- binary:split(Text, <<"\n">>, [global, trim_all]),
        [Name | Messages] <- [binary:split(Line, <<" ">>, [global])]
    ].

%% Encodes and decodes an RRC message of a given size, with the codec that OTP's
%% asn1 compiles from our module: the twin of internal/workload/micro/codec.go.
-module(micro_codec).

-export([run/1]).

%% Results are checked off the clock, a batch at a time.
-define(BATCH, 16).

-spec run(busyhour:args()) -> meter:result().
run(#{cells := Cells, millis := Millis}) ->
    Message = rrc:neighbour_list(Cells),
    {ok, Bytes} = 'RRC':encode('DL-DCCH-Message', Message),
    Both = fun(Budget) ->
        {
            timed(Budget, fun() -> 'RRC':encode('DL-DCCH-Message', Message) end, {ok, Bytes}),
            timed(Budget, fun() -> 'RRC':decode('DL-DCCH-Message', Bytes) end, {ok, Message})
        }
    end,
    _ = Both(Millis * 100_000),
    {{{Encoded, EncodeTime}, {Decoded, DecodeTime}}, Metrics} =
        meter:measure(1, fun() -> Both(Millis * 1_000_000) end),
    #{
        metrics => Metrics#{
            ops => Encoded + Decoded,
            encode_ns => EncodeTime / Encoded,
            decode_ns => DecodeTime / Decoded,
            bytes => byte_size(Bytes),
            checksum => erlang:crc32(Bytes)
        }
    }.

%% Calls Fun until it has used Budget nanoseconds. Returns the calls and their time.
-spec timed(pos_integer(), fun(() -> Result), Result) -> {pos_integer(), pos_integer()}.
timed(Budget, Fun, Expected) -> timed(Budget, Fun, Expected, 0, 0).

-spec timed(pos_integer(), fun(() -> Result), Result, integer(), integer()) -> {integer(), integer()}.
timed(Budget, _, _, Calls, Spent) when Spent >= Budget ->
    {Calls, Spent};
timed(Budget, Fun, Expected, Calls, Spent) ->
    Start = erlang:monotonic_time(nanosecond),
    Results = batch(?BATCH, Fun),
    Elapsed = erlang:monotonic_time(nanosecond) - Start,
    [] = [Result || Result <- Results, Result =/= Expected],
    timed(Budget, Fun, Expected, Calls + ?BATCH, Spent + Elapsed).

-spec batch(non_neg_integer(), fun(() -> Result)) -> [Result].
batch(0, _) -> [];
batch(N, Fun) -> [Fun() | batch(N - 1, Fun)].

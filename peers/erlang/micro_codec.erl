%% Encodes and decodes an RRC message of a given size, with the codec that OTP's
%% asn1 compiles from our module: the twin of internal/workload/micro/codec.go.
-module(micro_codec).

-export([run/1]).

%% Results are checked after each batch, while the clock is stopped.
-define(BATCH, 16).

-spec run(busyhour:args()) -> meter:result().
run(#{cells := Cells, duration := Duration}) ->
    Millis = list_to_integer(Duration -- "ms"),
    Message = rrc:neighbour_list(Cells),
    {ok, Bytes} = 'RRC':encode('DL-DCCH-Message', Message),
    _ = alternate(Millis * 100_000, Message, Bytes, {0, 0, 0}),
    {{Calls, Encoding, Decoding}, Metrics} =
        meter:measure(1, fun() -> alternate(Millis * 1_000_000, Message, Bytes, {0, 0, 0}) end),
    #{
        metrics => Metrics#{
            ops => Calls,
            seconds => (Encoding + Decoding) / 1.0e9,
            encode_ns => Encoding / Calls,
            decode_ns => Decoding / Calls,
            bytes => byte_size(Bytes),
            checksum => erlang:crc32(Bytes)
        }
    }.

%% Encodes a batch and decodes a batch, until those have used Budget nanoseconds.
-spec alternate(pos_integer(), rrc:downlink(), binary(), Totals) -> Totals when
    Totals :: {Calls :: integer(), Encoding :: integer(), Decoding :: integer()}.
alternate(Budget, _, _, {_, Encoding, Decoding} = Totals) when Encoding + Decoding >= Budget ->
    Totals;
alternate(Budget, Message, Bytes, {Calls, Encoding, Decoding}) ->
    Encode = timed(fun() -> 'RRC':encode('DL-DCCH-Message', Message) end, {ok, Bytes}),
    Decode = timed(fun() -> 'RRC':decode('DL-DCCH-Message', Bytes) end, {ok, Message}),
    alternate(Budget, Message, Bytes, {Calls + ?BATCH, Encoding + Encode, Decoding + Decode}).

-spec timed(fun(() -> Result), Result) -> Nanoseconds :: integer().
timed(Fun, Expected) ->
    Start = erlang:monotonic_time(nanosecond),
    Results = batch(?BATCH, Fun),
    Elapsed = erlang:monotonic_time(nanosecond) - Start,
    [] = [Result || Result <- Results, Result =/= Expected],
    Elapsed.

-spec batch(non_neg_integer(), fun(() -> Result)) -> [Result].
batch(0, _) -> [];
batch(N, Fun) -> [Fun() | batch(N - 1, Fun)].

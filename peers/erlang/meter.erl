%% Measures a stretch of work, and prints it as a result record.
-module(meter).

-export([measure/2, resident/0, print/3, print_json/1, env/0]).
-export_type([result/0]).

-type result() :: #{atom() => json()}.
-type json() :: number() | atom() | binary() | [json()] | #{atom() => json()} | {[{atom(), json()}]}.

%% Runs Fun, which does Ops operations, and returns its value and the metrics.
-spec measure(pos_integer(), fun(() -> Value)) -> {Value, #{atom() => number()}}.
measure(Ops, Fun) ->
    %% Reading the CPU time itself takes CPU time. The first reading loads code. The
    %% next two show what one reading costs, and that is subtracted.
    [_, Before, Cpu] = [cpu_nanoseconds() || _ <- [1, 2, 3]],
    Start = erlang:monotonic_time(nanosecond),
    Value = Fun(),
    Elapsed = erlang:monotonic_time(nanosecond) - Start,
    Metrics = #{
        ops => Ops,
        errors => 0,
        seconds => Elapsed / 1.0e9,
        cpu_seconds => max(0, cpu_nanoseconds() - Cpu - (Cpu - Before)) / 1.0e9
    },
    case status(<<"VmHWM">>) of
        unknown -> {Value, Metrics};
        Peak -> {Value, Metrics#{peak_rss_bytes => Peak}}
    end.

%% The runtime's own count is in milliseconds, so Linux's is used where it exists.
-spec cpu_nanoseconds() -> non_neg_integer().
cpu_nanoseconds() ->
    case filelib:wildcard("/proc/self/task/*/schedstat") of
        [] ->
            element(1, statistics(runtime)) * 1_000_000;
        Threads ->
            lists:sum([
                binary_to_integer(hd(binary:split(Text, <<" ">>)))
             || Thread <- Threads, {ok, Text} <- [file:read_file(Thread)]
            ])
    end.

-spec resident() -> non_neg_integer() | unknown.
resident() -> status(<<"VmRSS">>).

-spec status(binary()) -> non_neg_integer() | unknown.
status(Key) ->
    case file:read_file("/proc/self/status") of
        {ok, Text} ->
            {match, [KiB]} = re:run(Text, [Key, ":\\s*(\\d+)"], [{capture, all_but_first, binary}]),
            binary_to_integer(KiB) * 1024;
        {error, _} ->
            unknown
    end.

-spec print(string(), [{atom(), integer() | string()}], result()) -> ok.
print(Bench, Params, Result) ->
    Record = #{
        format => 1,
        bench => list_to_binary(Bench),
        impl => erlang,
        params => {[{Name, param(Value)} || {Name, Value} <- Params]},
        status => ok,
        env => env()
    },
    print_json(maps:merge(Record, Result)).

-spec print_json(result()) -> ok.
print_json(Object) -> io:put_chars([json(Object), $\n]).

-spec param(integer() | string()) -> json().
param(Value) when is_list(Value) -> list_to_binary(Value);
param(Value) -> Value.

-spec env() -> #{erlang := binary()}.
env() ->
    Info = [erlang:system_info(Key) || Key <- [otp_release, version, emu_flavor]],
    #{erlang => iolist_to_binary(io_lib:format("OTP ~s, erts ~s, ~s", Info))}.

%% OTP has a json module only from release 27. No text here needs escaping.
-spec json(json()) -> iodata().
json(Number) when is_integer(Number) -> integer_to_binary(Number);
json(Number) when is_float(Number) -> float_to_binary(Number, [short]);
json(Atom) when is_atom(Atom) -> json(atom_to_binary(Atom));
json(Text) when is_binary(Text) -> [$", Text, $"];
json(List) when is_list(List) -> [$[, lists:join($,, [json(Item) || Item <- List]), $]];
json(Map) when is_map(Map) -> json({lists:sort(maps:to_list(Map))});
json({Members}) -> [${, lists:join($,, [[json(Key), $:, json(Value)] || {Key, Value} <- Members]), $}].

%% The entry point: `busyhour:main([Program, Name, Value, ...])`. The Go side has
%% checked the arguments already, and filled in the defaults.
-module(busyhour).

-export([main/1, bytes/1]).
-export_type([args/0]).

-type args() :: #{atom() => integer() | string()}.

-spec main([string(), ...]) -> no_return().
main([Program | Words]) ->
    Params = params(Words),
    try run(Program, Params) of
        ok -> halt(0)
    catch
        throw:{fatal, Text} ->
            io:format(standard_error, "~ts~n", [Text]),
            halt(1);
        Class:Reason:Stack ->
            io:format(standard_error, "~ts~n", [erl_error:format_exception(Class, Reason, Stack)]),
            halt(1)
    end.

-spec run(string(), [{atom(), integer() | string()}]) -> ok.
run("enb", Params) ->
    enb:run(maps:from_list(Params));
run("megaco_bench", Params) ->
    megaco_peer:bench(maps:from_list(Params));
run("megaco_mstone", Params) ->
    megaco_peer:mstone(maps:from_list(Params));
run("tcp_serve", Params) ->
    tcp_server:run(maps:from_list(Params));
run("tcp_load", Params) ->
    tcp_load:run(maps:from_list(Params));
run(Name, Params) ->
    Args = maps:from_list(Params),
    ok = check_threads(Args, erlang:system_info(schedulers_online)),
    meter:print(Name, Params, benchmark(Name, Args)).

%% The user's ERL_FLAGS come after ours, and may have set another number.
-spec check_threads(args(), pos_integer()) -> ok.
check_threads(#{threads := Wanted}, Online) when Wanted =/= Online ->
    throw({fatal, io_lib:format("--threads is ~b, and the runtime has ~b; take +S out of ERL_FLAGS", [Wanted, Online])});
check_threads(_, _) ->
    ok.

-spec benchmark(string(), args()) -> meter:result().
benchmark("signal", Args) -> micro:signal(Args);
benchmark("message", Args) -> micro:message(Args);
benchmark("spawn", Args) -> micro:chain(Args);
benchmark("work", Args) -> micro:work(Args);
benchmark("memory", Args) -> micro:memory(Args);
benchmark("codec", Args) -> micro_codec:run(Args).

%% Bytes are passed as an `x` followed by hex, so that neither the locale nor erl's flag parser can alter them.
-spec bytes(string()) -> binary().
bytes([$x | Hex]) -> binary:decode_hex(list_to_binary(Hex)).

%% This avoids the string module, because loading its tables takes a tenth of the start-up time.
-spec params([string()]) -> [{atom(), integer() | string()}].
params([]) ->
    [];
params([Name, Text | Rest]) ->
    Value =
        try list_to_integer(Text)
        catch error:badarg -> Text
        end,
    [{list_to_atom(Name), Value} | params(Rest)].

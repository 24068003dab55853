%% What our servers share: listening, saying where, and accepting.
-module(listener).

-export([open/3, serve/2]).

-spec open(string(), inet:port_number(), [gen_tcp:listen_option()]) -> gen_tcp:socket().
open(Host, Port, Options) ->
    {ok, IP} = inet:parse_address(Host),
    case gen_tcp:listen(Port, [binary, {ip, IP}, {active, false}, {reuseaddr, true}, {backlog, 4096} | Options]) of
        {ok, Listener} -> Listener;
        {error, Why} -> throw({fatal, io_lib:format("cannot listen on ~s: ~s", [address(IP, Port), inet:format_error(Why)])})
    end.

%% Prints the line that the lab waits for, and then gives each connection to Handle.
-spec serve(gen_tcp:socket(), fun((gen_tcp:socket()) -> ok)) -> no_return().
serve(Listener, Handle) ->
    {ok, {IP, Port}} = inet:sockname(Listener),
    %% Loaded now, since that takes a descriptor, and it is needed when there are none.
    {module, _} = code:ensure_loaded(timer),
    stdout:write(["listening on ", address(IP, Port), $\n]),
    accept(Listener, Handle).

-spec accept(gen_tcp:socket(), fun((gen_tcp:socket()) -> ok)) -> no_return().
accept(Listener, Handle) ->
    case gen_tcp:accept(Listener) of
        {ok, Socket} -> Handle(Socket);
        %% Out of descriptors, most likely: wait for some to be freed.
        {error, _} -> timer:sleep(50)
    end,
    accept(Listener, Handle).

-spec address(inet:ip_address(), inet:port_number()) -> io_lib:chars().
address({_, _, _, _} = IP, Port) -> io_lib:format("~s:~b", [inet:ntoa(IP), Port]);
address(IP, Port) -> io_lib:format("[~s]:~b", [inet:ntoa(IP), Port]).

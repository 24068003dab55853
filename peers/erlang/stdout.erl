%% Standard output that is checked. With io:put_chars, a write that fails is lost in silence.
-module(stdout).

-export([write/1]).

%% Returns once the text is written. If it cannot be, the node ends with status 1.
-spec write(iodata()) -> ok.
write(Text) ->
    Port = open_port({fd, 0, 1}, [out, binary]),
    Monitor = monitor(port, Port),
    unlink(Port),
    port_command(Port, Text),
    await_written(Port, Monitor).

%% A port tells nobody that it has written all it was given, so its queue is polled.
-spec await_written(port(), reference()) -> ok.
await_written(Port, Monitor) ->
    receive
        {'DOWN', Monitor, port, Port, Why} ->
            io:format(standard_error, "cannot write to standard output: ~s~n", [file:format_error(Why)]),
            halt(1)
    after 1 ->
        case erlang:port_info(Port, queue_size) of
            {queue_size, 0} ->
                demonitor(Monitor, [flush]),
                port_close(Port),
                ok;
            _ ->
                await_written(Port, Monitor)
        end
    end.

#!/usr/bin/env escript
%% Has Erlang/OTP read messages and write them again. Each line of the file is an
%% encoding, a version and hex. Each line of the output is hex, or "!" and why not.

-spec main([string()]) -> ok.
main([File]) ->
    code:which(megaco_encoder) =:= non_existing andalso halt(3),
    {ok, Text} = file:read_file(File),
    io:put_chars([[reread(string:lexemes(Line, " ")), $\n] || Line <- string:lexemes(Text, "\n")]).

-spec reread([binary()]) -> iodata().
reread([Name, Digits, Hex]) ->
    {Module, Config} = codec(Name),
    Version = binary_to_integer(Digits),
    try
        {ok, Message} = Module:decode_message(Config, Version, binary:decode_hex(Hex)),
        %% Terms are written plain, which shows what OTP understood by the other forms.
        {ok, Bytes} = Module:encode_message([], Version, Message),
        binary:encode_hex(iolist_to_binary(Bytes))
    catch
        _:Reason -> io_lib:format("!~0P", [Reason, 20])
    end.

-spec codec(binary()) -> {module(), list()}.
codec(<<"pretty">>) -> {megaco_pretty_text_encoder, []};
codec(<<"compact">>) -> {megaco_compact_text_encoder, []};
codec(<<"ber">>) -> {megaco_ber_encoder, []};
codec(<<"per">>) -> {megaco_per_encoder, []};
codec(<<"erl_dist_mc", _/binary>>) -> {megaco_erl_dist_encoder, [megaco_compressed]};
codec(<<"erl_dist", _/binary>>) -> {megaco_erl_dist_encoder, []}.

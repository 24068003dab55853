%% The NAS messages (TS 24.301) that an attach carries. The eNodeB answers them
%% itself, standing in for the core network. docs/attach.md gives the contents.
-module(nas).

-export([attach_request/1, guti/1, attach_accept/5, is_detach/2]).

-define(EMM, 16#07).
-define(ESM, 16#02).
-define(PLMN, 16#00, 16#F1, 16#10).

%% Reads an attach request: the IMSI, a bit for each algorithm that the UE has,
%% and the transaction of its request for a PDN connection.
-spec attach_request(binary()) ->
    {ok, Imsi :: binary(), Ciphers :: byte(), Integrity :: byte(), Pti :: byte()} | error.
attach_request(
    <<?EMM, 16#41, 16#71, 8, Imsi:8/binary, 2, Ciphers, Integrity, 4:16, ?ESM, Pti, 16#D0, 16#31>>
) ->
    {ok, Imsi, Ciphers, Integrity, Pti};
attach_request(_) ->
    error.

%% The temporary identity that a subscriber is given, with its length in front.
-spec guti(binary()) -> <<_:96>>.
guti(Imsi) -> <<11, 16#F6, ?PLMN, 16#8001:16, 1, (erlang:crc32(Imsi) bor 16#C0000000):32>>.

-spec attach_accept(binary(), byte(), integer(), integer(), integer()) -> binary().
attach_accept(Guti, Pti, Host, Rounds, Checksum) ->
    Bearer =
        <<5:4, ?ESM:4, Pti, 16#C1, 1, 9, 9, 8, "internet", 13, 3, Rounds:32, Checksum:32, 10, Host:24>>,
    <<?EMM, 16#42, 1, 16#49, 6, 0, ?PLMN, 1:16, (byte_size(Bearer)):16, Bearer/binary, 16#50, Guti/binary>>.

-spec is_detach(binary(), binary()) -> boolean().
is_detach(Nas, Guti) -> Nas =:= <<?EMM, 16#45, 16#09, Guti/binary>>.

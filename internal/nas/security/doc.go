// Package security has the keys and ciphers of 5GS NAS (TS 33.501).
//
// A registration goes through it in this order:
//
//   - The UE hides its IMSI with a [Concealer], and its home network gets it back
//     with a [Revealer].
//   - Both sides hold the subscriber's key as a [Milenage]. The network makes a
//     challenge with [Milenage.NewVector], and the UE checks and answers it with
//     [Milenage.Authenticate]. That gives both the same KAUSF.
//   - [KSEAF], [KAMF] and [KgNB] derive the further keys.
//   - [NewContext] derives the NAS keys from KAMF. The [Context] protects and checks
//     each message, with NIA2 and with NEA0 or NEA2.
//
// Those steps are in suci.go, milenage.go, key.go and context.go. aes.go has the ciphers.
//
// # Speed
//
// A load may hold a million contexts, so a context is 44 octets and has no pointer.
// AES and SHA-256 are the standard library's. The modes around them (CMAC,
// CTR and HMAC) are written out here, because the library has no CMAC and
// allocates the others for each message.
//
// # Secrecy
//
// No type prints a key through fmt or encoding/json. But fmt bypasses that
// protection for an unexported field, and when it complains of a wrong verb. So do not
// print a struct that has a key in it.
package security

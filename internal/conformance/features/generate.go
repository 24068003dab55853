// Package features is generated from the project's own specification, which has every feature of the notation.
package features

//go:generate go run ../../cmd/asn1gen ../testdata/features --rule uper,aper,ber,der,oer --package features --out . --type PDU,Tree,Nothings,Blob,Numbers,Strings,Rarities,Keyed,KeyedDefault,AlikeDefaults,Defaults,Rules,Mixed,Spliced,Point,Calendar,Pick-List,Padded,Headers,Events,Update,Indication,Parcel

//! `__constant__` and `__device__` variables. `table` is {1, 2, 3, 4} and `global` is 7.

use super::prelude::*;

pub const CLAIMS: &[Claim] = &[
    claim! { a_name_is_no_symbol: Documented(api: cudaMemcpyToSymbol);
        "A variable's name as a string is not a symbol."
        [cudaMemcpyToSymbol] {
        let (name, host) = (c"table".as_ptr().cast(), pageable(INT, 0));
        expect!(cudaMemcpyToSymbol(name, host, INT, 0, cudaMemcpyHostToDevice) => cudaErrorInvalidSymbol);
        expect!(cudaMemcpyToSymbol(table().cast(), host, INT, 0, cudaMemcpyHostToDevice) => cudaSuccess);
    }},
    claim! { a_symbol_is_no_device_pointer: Documented(api: cudaGetSymbolAddress);
        "`cudaGetSymbolAddress` gives a device pointer to a variable. Only observed: the symbol itself is an ordinary host address."
        [cudaGetSymbolAddress] {
        let address = get!(out => cudaGetSymbolAddress(out, global().cast()));
        expect!(kind_of(global().cast()) => cudaMemoryTypeUnregistered);
        expect!(read(address) => 7);
    }},
    claim! { an_element_is_no_symbol: Documented(api: cudaMemcpyFromSymbol);
        "The offset argument, in bytes, reaches an array's second element. Only observed: that element's address is not a symbol."
        [cudaMemcpyFromSymbol] {
        let (symbol, host) = (table().cast::<c_void>(), pageable(INT, 0));
        expect!(cudaMemcpyFromSymbol(host, symbol.byte_add(4), INT, 0, cudaMemcpyDefault) => cudaErrorInvalidSymbol);
        ok!(cudaMemcpyFromSymbol(host, symbol, INT, 4, cudaMemcpyDefault));
        expect!(peek(host) => 2);
    }},
    claim! { symbol_copies_are_bounded: Observed;
        "A copy that would end past the variable's size is refused."
        [cudaMemcpyToSymbol, cudaGetSymbolSize] {
        expect!(get!(out => cudaGetSymbolSize(out, table().cast())) => 16);
        expect!(cudaMemcpyToSymbol(table().cast(), pageable(8, 0), 8, 12, cudaMemcpyDefault) => cudaErrorInvalidValue);
        expect!(cudaMemcpyToSymbol(table().cast(), pageable(8, 0), 8, 8, cudaMemcpyDefault) => cudaSuccess);
    }},
    claim! { symbol_copies_check_the_direction: Documented(api: cudaMemcpyToSymbol);
        "A copy to a symbol cannot have a direction that ends on the host."
        [cudaMemcpyToSymbol] {
        let (host, wrong) = (pageable(INT, 0), cudaMemcpyDeviceToHost);
        expect!(cudaMemcpyToSymbol(table().cast(), host, INT, 0, wrong) => cudaErrorInvalidMemcpyDirection);
        expect!(cudaMemcpyToSymbol(table().cast(), host, INT, 0, cudaMemcpyHostToDevice) => cudaSuccess);
    }},
    claim! { symbols_are_shared_between_streams: Observed;
        "A launch takes no snapshot of constant memory: it sees what another stream writes before it runs."
        [cudaMemcpyToSymbolAsync, cudaMemcpyFromSymbolAsync] {
        let (stuck, other, host) = (stream(), stream(), pinned(INT, 9));
        ok!(launch!(table_to_global<<<1, 1>>>()));
        ok!(cudaDeviceSynchronize());
        let gate = Gate::close(stuck);
        ok!(launch!(table_to_global<<<1, 1, 0, stuck>>>()));
        ok!(cudaMemcpyToSymbolAsync(table().cast(), host, INT, 0, cudaMemcpyDefault, other));
        returns!(gate, cudaStreamSynchronize(other));
        poke(host, 0);
        ok!(cudaMemcpyFromSymbolAsync(host, global().cast(), INT, 0, cudaMemcpyDefault, stuck));
        gate.open();
        expect!(read(host) => 9);
    }},
    claim! { reset_restores_initial_values: Documented(api: cudaDeviceReset);
        "`cudaDeviceReset` resets all of the device's state. Only observed: device variables return to their initial values."
        [cudaDeviceReset, cudaMemcpyToSymbol] {
        ok!(cudaMemcpyToSymbol(global().cast(), pageable(INT, 1), INT, 0, cudaMemcpyDefault));
        expect!(read(get!(out => cudaGetSymbolAddress(out, global().cast()))) => 1);
        ok!(cudaDeviceReset());
        expect!(read(get!(out => cudaGetSymbolAddress(out, global().cast()))) => 7);
    }},
];

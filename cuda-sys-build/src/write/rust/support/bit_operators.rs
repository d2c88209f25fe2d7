macro_rules! __bit_operators {
    ($ty:ty) => {
        __bit_operators!($ty, |, BitOr::bitor, BitOrAssign::bitor_assign);
        __bit_operators!($ty, &, BitAnd::bitand, BitAndAssign::bitand_assign);
    };
    ($ty:ty, $sign:tt, $Op:ident::$op:ident, $Assign:ident::$assign:ident) => {
        impl ::core::ops::$Op for $ty {
            type Output = Self;

            #[inline]
            fn $op(self, __other: Self) -> Self {
                Self(self.0 $sign __other.0)
            }
        }

        impl ::core::ops::$Assign for $ty {
            #[inline]
            fn $assign(&mut self, __other: Self) {
                self.0 = self.0 $sign __other.0;
            }
        }
    };
}

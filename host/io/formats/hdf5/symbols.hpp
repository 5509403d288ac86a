// HDF5 is opened when it is first used, and is never linked. An application often has an HDF5 of its own, and
// a linker would mix the two, since their symbols have the same names.
//
// Each name below hides HDF5's own within tessera::io. A name that is missing here is a link error.
#pragma once
#include <hdf5.h>

#include <array>

// HDF5 2 would read flags of the library here, only to save this call.
#undef H5OPEN
#define H5OPEN H5open(),

namespace tessera::io {

/// Throws `file_error` if the library or the symbol is missing.
void* find_hdf5_symbol(const char* name);

/// It converts to the function or variable that has this name and type.
template <class T, std::array Name>
struct hdf5_symbol {
  operator T&() const {
    static T* const address = reinterpret_cast<T*>(find_hdf5_symbol(Name.data()));
    return *address;
  }
};

// The outer macro expands a name such as H5Lvisit to that of its current version.
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is declared, not evaluated
#define TESSERA_HDF5_EXPANDED(name) inline constexpr hdf5_symbol<decltype(::name), std::to_array(#name)> name
#define TESSERA_HDF5_SYMBOL(name) TESSERA_HDF5_EXPANDED(name)
// NOLINTBEGIN(readability-identifier-naming): the names are HDF5's
TESSERA_HDF5_SYMBOL(H5Aexists);
TESSERA_HDF5_SYMBOL(H5Aget_space);
TESSERA_HDF5_SYMBOL(H5Aget_type);
TESSERA_HDF5_SYMBOL(H5Aopen);
TESSERA_HDF5_SYMBOL(H5Aread);
TESSERA_HDF5_SYMBOL(H5Dcreate2);
TESSERA_HDF5_SYMBOL(H5Dget_access_plist);
TESSERA_HDF5_SYMBOL(H5Dget_create_plist);
TESSERA_HDF5_SYMBOL(H5Dget_offset);
TESSERA_HDF5_SYMBOL(H5Dget_space);
TESSERA_HDF5_SYMBOL(H5Dget_type);
TESSERA_HDF5_SYMBOL(H5Dopen2);
TESSERA_HDF5_SYMBOL(H5Dread);
TESSERA_HDF5_SYMBOL(H5Eauto_is_v2);
TESSERA_HDF5_SYMBOL(H5Eget_auto2);
TESSERA_HDF5_SYMBOL(H5Eset_auto2);
TESSERA_HDF5_SYMBOL(H5Ewalk2);
TESSERA_HDF5_SYMBOL(H5FDregister);
TESSERA_HDF5_SYMBOL(H5Fclose);
TESSERA_HDF5_SYMBOL(H5Fcreate);
TESSERA_HDF5_SYMBOL(H5Fget_name);
TESSERA_HDF5_SYMBOL(H5Fopen);
TESSERA_HDF5_SYMBOL(H5Idec_ref);
TESSERA_HDF5_SYMBOL(H5Iget_file_id);
TESSERA_HDF5_SYMBOL(H5Iget_type);
TESSERA_HDF5_SYMBOL(H5Ldelete);
TESSERA_HDF5_SYMBOL(H5Lexists);
TESSERA_HDF5_SYMBOL(H5Lvisit);
TESSERA_HDF5_SYMBOL(H5Oopen);
TESSERA_HDF5_SYMBOL(H5P_CLS_DATASET_CREATE_ID_g);
TESSERA_HDF5_SYMBOL(H5P_CLS_FILE_ACCESS_ID_g);
TESSERA_HDF5_SYMBOL(H5P_CLS_LINK_ACCESS_ID_g);
TESSERA_HDF5_SYMBOL(H5P_CLS_LINK_CREATE_ID_g);
TESSERA_HDF5_SYMBOL(H5Pcreate);
TESSERA_HDF5_SYMBOL(H5Pget_chunk);
TESSERA_HDF5_SYMBOL(H5Pget_driver_info);
TESSERA_HDF5_SYMBOL(H5Pget_efile_prefix);
TESSERA_HDF5_SYMBOL(H5Pget_external);
TESSERA_HDF5_SYMBOL(H5Pget_external_count);
TESSERA_HDF5_SYMBOL(H5Pget_layout);
TESSERA_HDF5_SYMBOL(H5Pget_mdc_config);
TESSERA_HDF5_SYMBOL(H5Pget_nfilters);
TESSERA_HDF5_SYMBOL(H5Pget_virtual_count);
TESSERA_HDF5_SYMBOL(H5Pget_virtual_dsetname);
TESSERA_HDF5_SYMBOL(H5Pget_virtual_filename);
TESSERA_HDF5_SYMBOL(H5Pget_virtual_srcspace);
TESSERA_HDF5_SYMBOL(H5Pget_virtual_vspace);
TESSERA_HDF5_SYMBOL(H5Pset_alloc_time);
TESSERA_HDF5_SYMBOL(H5Pset_create_intermediate_group);
TESSERA_HDF5_SYMBOL(H5Pset_driver);
TESSERA_HDF5_SYMBOL(H5Pset_elink_cb);
TESSERA_HDF5_SYMBOL(H5Pset_file_locking);
TESSERA_HDF5_SYMBOL(H5Pset_mdc_config);
TESSERA_HDF5_SYMBOL(H5Pset_obj_track_times);
TESSERA_HDF5_SYMBOL(H5Screate_simple);
TESSERA_HDF5_SYMBOL(H5Sget_select_bounds);
TESSERA_HDF5_SYMBOL(H5Sget_select_npoints);
TESSERA_HDF5_SYMBOL(H5Sget_select_type);
TESSERA_HDF5_SYMBOL(H5Sget_simple_extent_dims);
TESSERA_HDF5_SYMBOL(H5Sget_simple_extent_ndims);
TESSERA_HDF5_SYMBOL(H5Sget_simple_extent_npoints);
TESSERA_HDF5_SYMBOL(H5Sget_simple_extent_type);
TESSERA_HDF5_SYMBOL(H5Sselect_hyperslab);
TESSERA_HDF5_SYMBOL(H5Sselect_intersect_block);
TESSERA_HDF5_SYMBOL(H5T_IEEE_F32LE_g);
TESSERA_HDF5_SYMBOL(H5T_NATIVE_DOUBLE_g);
TESSERA_HDF5_SYMBOL(H5T_NATIVE_FLOAT_g);
TESSERA_HDF5_SYMBOL(H5T_NATIVE_INT64_g);
TESSERA_HDF5_SYMBOL(H5T_NATIVE_LDOUBLE_g);
TESSERA_HDF5_SYMBOL(H5T_NATIVE_UINT64_g);
TESSERA_HDF5_SYMBOL(H5Tcopy);
TESSERA_HDF5_SYMBOL(H5Tget_class);
TESSERA_HDF5_SYMBOL(H5Tget_ebias);
TESSERA_HDF5_SYMBOL(H5Tget_sign);
TESSERA_HDF5_SYMBOL(H5Tget_size);
TESSERA_HDF5_SYMBOL(H5Tget_super);
TESSERA_HDF5_SYMBOL(H5Tis_variable_str);
TESSERA_HDF5_SYMBOL(H5Tset_ebias);
TESSERA_HDF5_SYMBOL(H5Tset_fields);
TESSERA_HDF5_SYMBOL(H5Tset_size);
TESSERA_HDF5_SYMBOL(H5check_version);
TESSERA_HDF5_SYMBOL(H5free_memory);
TESSERA_HDF5_SYMBOL(H5open);
#ifndef H5_NO_DEPRECATED_SYMBOLS
TESSERA_HDF5_SYMBOL(H5Eget_auto1);
TESSERA_HDF5_SYMBOL(H5Eset_auto1);
#endif
// NOLINTEND(readability-identifier-naming)
#undef TESSERA_HDF5_SYMBOL
#undef TESSERA_HDF5_EXPANDED

}  // namespace tessera::io
